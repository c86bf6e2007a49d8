package collide

// Opening the world, and bringing it back after a lost connection.

import (
	"context"
	"errors"
	"fmt"
	"math/rand"
	"slices"
	"time"

	pb "collide/collidepb"
)

const (
	defaultPatience = 10 * time.Second
	firstPause      = 20 * time.Millisecond
	longestPause    = 500 * time.Millisecond
)

var (
	clearCommand = &pb.Command{Command: &pb.Command_Clear{}}
	dropCommand  = &pb.Command{Command: &pb.Command_Drop{}}
)

type recovery struct {
	uploading    bool    // the server's world lacks part of an upload
	untold       bool    // the game has yet to hear of a reset
	lostSteps    []clock // as each unanswered step would have left it
	lostRemovals []lostRemoval
	plan         *plan

	// Of the last answered step: the revision that it left, or 0, and the time of its frame.
	stepRevision uint64
	stepTime     float64
}

// lostRemoval ran if the world reached its revision. To make it twice would respawn a body twice.
type lostRemoval struct {
	*entry
	revision uint64
}

// plan holds what either outcome of a reconnection would need. It is made before the first call is
// queued, since that call must not see the changes that the game makes after it.
type plan struct {
	source   string   // the world to copy, if any
	upload   []*entry // for a reset, in place of the first changes
	repair   []*entry // for a resume, after them, if anything unanswered ran
	borrowed []uint32 // the bodies that only a frame can then put right
	changes  int      // how many entries of the queue those first changes are
}

func (w *World) prepareRecovery() {
	m := w.mirror
	p := &plan{source: m.source}
	if !w.options.ReadOnly {
		p.upload = m.upload(w.limits)
		p.repair, p.borrowed = m.repair(w.limits)
		w.queue = m.takeChanges(w.limits)
		p.changes = len(w.queue)
	}
	w.recovery.plan = p
}

// reconnect puts into the queue what makes the server's world the game's again.
func (w *World) reconnect(ctx context.Context) error {
	r, p := &w.recovery, w.recovery.plan
	return w.connect(ctx, w.options.Patience, p.source, func(info *pb.Info) error {
		ran, restored := info.World.Revision != w.revision, false
		if info.Resumed && !r.uploading && ran && len(p.borrowed) > 0 {
			restored = w.restore(ctx, p)
			r.uploading = !restored
		}
		switch {
		case w.options.ReadOnly && info.World.Frames == 0: // Every query would miss.
			return errorf(pb.Code_CODE_UNAVAILABLE, "", "the writer of %q has yet to record a frame", w.options.Name)
		case w.options.ReadOnly:
		case !info.Resumed || r.uploading:
			r.uploading, r.untold, r.stepRevision = true, true, 0
			if err := w.wipe(ctx, info, p.source); err != nil {
				return err
			}
			if r.uploading = len(p.upload) > 0; r.uploading {
				p.upload[len(p.upload)-1].then(func() { r.uploading = false })
			}
			w.queue = append(p.upload, w.queue[p.changes:]...)
			w.clock.lost, w.pairs, r.lostRemovals = false, pairs{}, nil
		case ran:
			if w.revision = info.World.Revision; restored {
				w.revision++
			}
			w.queue = slices.Insert(w.queue, p.changes, p.repair...)
			w.findLostStep(info.World)
		}
		for _, lost := range r.lostRemovals {
			if lost.revision <= info.World.Revision {
				w.pairs.remove(lost.removes)
			} else {
				w.queue = slices.Insert(w.queue, 0, lost.entry)
			}
		}
		r.lostSteps, r.lostRemovals, w.mirror.suspects = nil, nil, nil
		return nil
	})
}

// restore puts bodies back as the last answered step left them, unless more was answered since. It
// reports whether it could.
func (w *World) restore(ctx context.Context, p *plan) bool {
	r := &w.recovery
	if p.source == "" || r.stepRevision == 0 || r.stepRevision != w.revision {
		return false
	}
	get := &pb.GetBodies{Ids: p.borrowed, At: &pb.Moment{Time: r.stepTime}}
	found, err := w.conn.run(ctx, &pb.Command{Command: &pb.Command_GetBodies{GetBodies: get}})
	if err != nil {
		return false
	}
	put := newEntry(&pb.Command{Command: &pb.Command_PutBodies{PutBodies: &pb.PutBodies{Bodies: found.GetBodies().GetBodies()}}})
	if put.err != nil || len(put.data) > w.limits.bytes {
		return false
	}
	results, err := w.conn.exchange(ctx, []*entry{put})
	return err == nil && results[0].GetError() == nil
}

// endRecovery follows each round trip.
func (w *World) endRecovery() {
	r := &w.recovery
	r.plan = nil
	if w.conn != nil {
		r.uploading = false // If a refusal stopped it, the rest is stale like any change.
	}
	if r.untold && !r.uploading {
		if r.untold = false; w.options.OnReset != nil {
			w.options.OnReset()
		}
	}
}

// connect opens the world on a new connection, and gives the answer to opened. It tries both again
// while they fail in a way that may pass.
func (w *World) connect(ctx context.Context, patience time.Duration, source string, opened func(*pb.Info) error) error {
	try := func() (err error) {
		if w.conn, err = DialConn(ctx, w.address, &w.options); err != nil {
			return err
		}
		info, err := w.showLease(ctx, source)
		if err != nil {
			return err
		}
		return opened(info)
	}
	deadline := time.Now().Add(or(patience, defaultPatience))
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := try()
		if err == nil {
			return nil
		}
		w.disconnect()
		// A reader's world, or the source of a copy, is missing until its writer is back.
		passing := isAny(err, ErrLost, ErrUnreachable, ErrUnavailable, ErrTimeout, ErrNotFound)
		if errors.Is(err, ErrLost) && !errors.Is(err, ctx.Err()) { // As when a proxy has no server.
			err = fmt.Errorf("%w: %w", ErrUnreachable, err)
		}
		if !passing || time.Now().After(deadline) || errors.Is(err, ctx.Err()) {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w (%w)", err, ctx.Err())
		// At random, so that a server that comes back is not met by all its clients at once.
		case <-time.After(pause/2 + time.Duration(rand.Int63n(int64(pause/2)))):
		}
	}
}

func (w *World) openCommand(source string) *pb.Command {
	open := &pb.Open{
		World:    w.options.Name,
		Token:    w.options.Token,
		ReadOnly: w.options.ReadOnly,
		TakeOver: w.options.TakeOver,
		CopyOf:   source,
		Lease:    w.lease,
	}
	return &pb.Command{Command: &pb.Command_Open{Open: open}}
}

// showLease opens the world, after the commands that are given.
func (w *World) showLease(ctx context.Context, source string, first ...*pb.Command) (*pb.Info, error) {
	result, err := w.conn.run(ctx, append(first, w.openCommand(source))...)
	if err != nil {
		return nil, err
	}
	info := result.GetInfo()
	if info.GetWorld() == nil {
		return nil, errWrongResult
	}
	w.lease, w.limits = info.Lease, limitsOf(info)
	return info, nil
}

// wipe leaves the world that has just been opened empty, or a fresh copy of source.
func (w *World) wipe(ctx context.Context, info *pb.Info, source string) (err error) {
	switch w.revision = info.World.Revision; {
	case info.Created || w.options.Name == "" || w.options.ReadOnly:
	case source == "":
		_, err = w.conn.run(ctx, clearCommand)
		w.revision++
	default:
		// An expired token could not make it anew, and fails as a reader before anything is dropped.
		read := &pb.Command{Command: &pb.Command_Open{Open: &pb.Open{World: w.options.Name, ReadOnly: true}}}
		_, err = w.showLease(ctx, source, read, w.openCommand(source), dropCommand)
		w.revision = 0
	}
	return err
}

// findLostStep sets the clock by the newest frame, if the step that recorded it went unanswered.
func (w *World) findLostStep(world *pb.WorldInfo) {
	newest := world.GetNewestTime()
	if len(w.recovery.lostSteps) == 0 || world.GetFrames() == 0 || w.clock.set && w.clock.frame == newest {
		return
	}
	w.clock = clock{set: true, time: newest, frame: newest}
	for _, step := range w.recovery.lostSteps {
		if step.set && step.frame == newest {
			w.clock = step
		}
	}
	w.clock.lost, w.pairs.missed = true, true
}
