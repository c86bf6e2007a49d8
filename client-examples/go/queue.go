package collide

// The queue of commands, and the requests that carry it. One request is in flight at a time: a
// second could not be called back if a change in the first were refused, and its queries would be
// answered in a world that lacks that change.

import (
	"context"
	"errors"
	"math"
	"time"

	pb "collide/collidepb"
)

// entry is one command in the queue. Exactly one of done and failed is called, if it is set.
type entry struct {
	data    []byte
	err     error // why it could not be encoded
	wait    time.Duration
	change  bool       // its failure stops the rest, as on the server
	counted bool       // its success adds 1 to the revision
	removes []uint32   // the bodies that its success removes
	room    *pb.Result // if set, an empty result whose arrays have room for the answer
	// stamp runs just before it is sent, and moves the clock to where its success would leave it.
	stamp    func(*clock)
	clock    clock // as stamp left it
	done     func(*pb.Result)
	failed   func(error, fate)
	stake    func() stake // if it puts a body or a shape
	withdraw func() bool  // removes that once the server has taken it, if it can
}

// fate is what became of a command that did not succeed.
type fate int

const (
	skipped    fate = iota // it did not run, and might another time
	refused                // it would be refused again; the error is an *Error of its own
	unanswered             // it may have run
)

func newEntry(command *pb.Command) *entry {
	data, err := encode(nil, command)
	return &entry{data: data, err: err, wait: waitOf(command)}
}

func newChange(command *pb.Command) *entry {
	e := newEntry(command)
	e.change, e.counted = true, true
	return e
}

// then adds to what follows its success.
func (e *entry) then(next func()) {
	first := e.done
	e.done = func(result *pb.Result) {
		if first != nil {
			first(result)
		}
		next()
	}
}

type limits struct{ bytes, commands int }

func limitsOf(info *pb.Info) limits {
	l := limits{math.MaxInt32, math.MaxInt32}
	for _, limit := range info.Limits {
		switch value := int(min(limit.Value, math.MaxInt32)); limit.Name {
		case "max-request-bytes":
			l.bytes = value
		case "max-commands":
			l.commands = value
		}
	}
	return l
}

// send empties the queue, so that every call in it has its outcome.
func (w *World) send(ctx context.Context) (err error) {
	if w.ended != nil || len(w.queue) == 0 && w.recovery.plan == nil {
		return w.ended
	}
	if w.conn == nil {
		err = w.reconnect(ctx)
	}
	for err == nil && len(w.queue) > 0 {
		err = w.sendRequest(ctx, len(w.queue))
	}
	if w.takenBack > 0 {
		w.sift(ctx, refusal(err, refused))
	}
	if isAny(err, ErrReplaced, ErrDropped) {
		w.disconnect()
		if !w.options.ReadOnly { // A reader's next call looks for a new world of that name.
			w.ended = err
		}
	}
	w.newcomers = nil
	w.abandon(err)
	w.endRecovery()
	return err
}

// abandon fails all that is queued. The changes among it are stale again; no call is sent again.
func (w *World) abandon(err error) {
	for len(w.queue) > 0 {
		w.failNext(err, skipped)
	}
}

func (w *World) next() *entry {
	e := w.queue[0]
	w.queue[0], w.queue = nil, w.queue[1:]
	return e
}

func (w *World) failNext(err error, how fate) {
	if e := w.next(); e.failed != nil {
		e.failed(err, how)
	}
}

// sendRequest sends as many of the first entries as fit. An error stops the rest.
func (w *World) sendRequest(ctx context.Context, most int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	count, room, clock := 0, w.limits.bytes, w.clock
	for _, e := range w.queue[:min(most, w.limits.commands)] {
		if e.stamp != nil {
			e.stamp(&clock)
			e.clock = clock
		}
		if room -= len(e.data); room < 0 || e.err != nil {
			break
		}
		count++
	}
	if count == 0 {
		e := w.queue[0]
		return w.deliverError(or[error](e.err, errorf(pb.Code_CODE_LIMIT, "",
			"a command of %d bytes is past the server's --max-request-bytes of %d",
			len(e.data), w.limits.bytes)))
	}

	results, err := w.conn.exchange(ctx, w.queue[:count])
	if err != nil {
		w.disconnect() // The server hangs up after most refusals of a whole request.
		for revision := w.revision; count > 0; count-- {
			if w.queue[0].counted {
				revision++
			}
			if w.queue[0].removes != nil {
				w.recovery.lostRemovals = append(w.recovery.lostRemovals, lostRemoval{w.next(), revision})
			} else {
				w.failNext(err, unanswered)
			}
		}
		return err
	}
	for _, result := range results {
		if failure := result.GetError(); failure == nil {
			w.deliver(result)
		} else if err := w.deliverError(errorOf(failure)); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) deliver(result *pb.Result) {
	e := w.next()
	if e.counted {
		w.revision++
	}
	if e.stamp != nil {
		w.clock = e.clock
	}
	w.pairs.remove(e.removes)
	if e.stake == nil {
		w.newcomers = nil
	} else if e.stake() == newThing {
		w.newcomers = append(w.newcomers, e)
	}
	if e.done != nil {
		e.done(result)
	}
}

// deliverError fails the next entry, and returns the error if that stops the rest.
func (w *World) deliverError(err error) error {
	if isAny(err, ErrReplaced, ErrDropped) {
		return err
	}
	stops, how := w.queue[0].change, skipped
	if isAny(err, ErrInvalid, ErrNotFound, ErrLimit, ErrConflict, ErrUnsupported) {
		how = refused
	}
	if how == refused && w.queue[0].atStake() != noStake {
		w.takeBackPut(refusal(err, how))
	} else if w.failNext(err, how); !stops {
		return nil
	}
	return err
}

// run makes a request outside the queue, and returns its last result or its first error.
func (c *Conn) run(ctx context.Context, commands ...*pb.Command) (*pb.Result, error) {
	results, err := c.Do(ctx, commands...)
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		if failure := result.GetError(); failure != nil {
			return nil, errorOf(failure)
		}
	}
	return results[len(results)-1], nil
}

// refusal returns the error of a refused command, to be told whose it was. Otherwise it gives nil.
func refusal(err error, how fate) (e *Error) {
	if how == refused {
		errors.As(err, &e)
	}
	return e
}
