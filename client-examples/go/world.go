package collide

import (
	"context"
	"errors"
	"net"
	"time"

	pb "collide/collidepb"
)

// Options say which world to open, and how. The zero value gives a private world, which ends with
// its connection.
type Options struct {
	// Name names a world, which readers may open and which is resumed after a lost connection.
	// A writer's world starts empty, whatever the server had under that name.
	Name string
	// CopyOf makes it start as a copy of that world instead, such as a preloaded level.
	CopyOf string
	// ReadOnly opens it as a reader, which sees the writer's newest frame.
	ReadOnly bool
	// TakeOver cuts off the world's present writer. It applies only to the first connection.
	TakeOver bool
	// Token is shown on every connection, until [World.SetToken] replaces it.
	Token string

	// Timeout is how long the server may be silent before it counts as lost: by default 10 seconds.
	// The wait of an AwaitFrame comes on top.
	Timeout time.Duration
	// Patience is how long a round trip keeps trying to reconnect, unless its context ends sooner:
	// by default 10 seconds. If it is negative, there is one try.
	Patience time.Duration
	// Wait has that patience for the first connection too, as for a server that is still starting.
	Wait bool
	// Dialer, if set, makes the connections, for instance through TLS.
	Dialer func(ctx context.Context, network, address string) (net.Conn, error)

	// OnReset is called when the world has been uploaded again and its history is gone, just before
	// the Wait or Flush that did so returns.
	OnReset func()
}

// World is a game's world, kept in step with a server. It belongs to one goroutine at a time, such
// as a match's loop; give each match its own.
type World struct {
	address string
	options Options
	mirror  *mirror
	queue   []*entry
	clock   clock
	pairs   pairs
	ended   error // why every call fails from now on

	// Of the upload in hand.
	takenBack int      // bodies and shapes
	newcomers []*entry // the puts of new ones that the server has taken
	withdrew  bool     // some of those, whose removal the rest must wait for

	// Of the connection, which is nil while there is none.
	conn     *Conn
	limits   limits
	lease    uint64
	revision uint64 // the server's, by the answers so far
	newToken bool   // it has yet to be shown

	recovery recovery
}

// Dial connects to a server and opens a world. The address is HOST:PORT or unix:PATH; if it is
// empty, it is $COLLIDE_SERVER or else 127.0.0.1:7420. The options may be nil. The context bounds
// only the dialing.
func Dial(ctx context.Context, address string, options *Options) (*World, error) {
	w := &World{address: address}
	if options != nil {
		w.options = *options
	}
	w.mirror = newMirror(new(tracked[*pb.Configure]))
	w.mirror.source = w.options.CopyOf
	patience := w.options.Patience
	if !w.options.Wait {
		patience = -1
	}
	source := w.options.CopyOf
	err := w.connect(ctx, patience, source, func(info *pb.Info) error { return w.wipe(ctx, info, source) })
	if err != nil {
		return nil, err
	}
	w.options.TakeOver = false
	return w, nil
}

// Close disconnects, without sending what is queued. A named world lingers on the server.
func (w *World) Close() error {
	w.ended = ErrClosed
	w.abandon(ErrClosed)
	return w.disconnect()
}

// Drop deletes the world on the server, and closes it. Calls that are queued are made first.
func (w *World) Drop(ctx context.Context) error {
	defer w.Close()
	w.send(ctx) // Its errors reach those calls, and must not stand in the way.
	w.leaveOldToken()
	err := w.drop(ctx)
	if w.conn != nil && errors.Is(err, ErrLost) {
		w.disconnect()
		err = w.drop(ctx)
	}
	return err
}

func (w *World) drop(ctx context.Context) error {
	if w.ended == nil && w.conn == nil {
		if err := w.connect(ctx, w.options.Patience, "", func(*pb.Info) error { return nil }); err != nil {
			return err
		}
	}
	if w.ended != nil {
		return w.ended
	}
	_, err := w.conn.run(ctx, dropCommand)
	return err
}

// SetToken replaces the token. The next round trip shows it on a new connection, and resumes the
// world. A private world keeps its connection, with which it would end.
func (w *World) SetToken(token string) {
	w.options.Token, w.newToken = token, w.options.Name != ""
}

// leaveOldToken waits until nothing is queued for the old connection.
func (w *World) leaveOldToken() {
	if w.newToken && len(w.queue) == 0 {
		w.newToken = false
		w.disconnect()
	}
}

func (w *World) disconnect() error {
	conn := w.conn
	if w.conn = nil; conn == nil {
		return nil
	}
	return conn.Close()
}

// Flush sends every change and call that is waiting, in one round trip unless the server's limits
// call for more. It returns the error that stopped them: a lost connection, a refused change, or a
// failed step or edit. A failed query stops nothing, and only its own [Call] has its error.
//
// If the context ends during the round trip, the connection counts as lost.
func (w *World) Flush(ctx context.Context) error {
	if w.ended != nil {
		return w.ended
	}
	w.queueChanges()
	return w.send(ctx)
}

// Call is a step, an edit or a query that has been queued.
type Call[T any] struct {
	world *World // nil once it has its outcome
	value T
	err   error
}

// Wait returns the call's answer. If that has not come yet, it sends all the calls that are queued,
// as [World.Flush] does. So queue a whole tick, and then wait for each part of it.
func (c *Call[T]) Wait(ctx context.Context) (T, error) {
	if c.world != nil {
		c.world.send(ctx)
	}
	return c.value, c.err
}

var errWrongResult = errors.New("collide: the server answered with another kind of result")

// queueCall puts an entry behind the changes so far. Its Call gets the part of the result that pick
// takes, once the entry's own handlers have run.
func queueCall[T any](w *World, e *entry, pick func(*pb.Result) *T) *Call[*T] {
	c := &Call[*T]{world: w}
	done, failed := e.done, e.failed
	e.failed = func(err error, how fate) {
		if failed != nil {
			failed(err, how)
		}
		c.world, c.err = nil, err
	}
	e.done = func(result *pb.Result) {
		if c.world, c.value = nil, pick(result); c.value == nil {
			e.failed(errWrongResult, skipped)
		} else if done != nil {
			done(result)
		}
	}
	if w.ended != nil {
		e.failed(w.ended, skipped)
		return c
	}
	w.queueChanges()
	w.queue = append(w.queue, e)
	return c
}

func (w *World) queueChanges() {
	w.leaveOldToken()
	if w.conn == nil && w.recovery.plan == nil {
		w.prepareRecovery()
	}
	w.queue = append(w.queue, w.mirror.takeChanges(w.limits)...)
}
