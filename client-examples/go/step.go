package collide

// Steps keep their times and their events right across a lost connection.

import (
	"cmp"
	"math"
	"slices"

	pb "collide/collidepb"
	"google.golang.org/protobuf/proto"
)

// Step records the present as a frame of history. With Contacts set, it also gives the pairs that
// overlap, and which of them began and ended. A step with no time comes 1 after the last.
func (w *World) Step(step *pb.Step) *Call[*pb.Stepped] {
	return queueCall(w, w.stepEntry(step), (*pb.Result).GetStepped)
}

func (w *World) stepEntry(step *pb.Step) *entry {
	step = clone(step)
	given, timed := step.GetTime(), step.When != nil
	e := &entry{change: true, counted: true}
	if options := step.Contacts; options.GetPacked() && !options.PairsOnly {
		e.room = w.pairs.room()
	}
	e.stamp = func(c *clock) {
		switch {
		case timed && c.lost && given == c.time: // The game repeats a step that was recorded.
			*c = clock{set: true, time: given, frame: math.Nextafter(c.frame, math.Inf(1))}
		case timed:
			*c = clock{set: true, time: given, frame: given}
		case c.set:
			*c = clock{set: true, time: c.time + 1, frame: c.time + 1}
		}
		if c.set {
			step.When = Time(c.frame)
		}
		e.data, e.err = encode(nil, &pb.Command{Command: &pb.Command_Step{Step: step}})
	}
	e.done = func(result *pb.Result) {
		stepped := result.GetStepped()
		w.recovery.stepRevision, w.recovery.stepTime = w.revision, stepped.GetTime()
		if !w.clock.set {
			w.clock = clock{set: true, time: stepped.GetTime(), frame: stepped.GetTime()}
		} else if stepped != nil {
			stepped.Time = w.clock.time
		}
		if step.Contacts != nil && stepped != nil {
			w.pairs.follow(stepped)
		}
	}
	e.failed = func(_ error, how fate) {
		if how == unanswered {
			w.recovery.lostSteps = append(w.recovery.lostSteps, e.clock)
		}
	}
	return e
}

// clock counts time here, so that it goes on after a reset.
type clock struct {
	set   bool    // otherwise the server chooses the next time
	time  float64 // of the last step, as the game knows it
	frame float64 // as the server recorded it, which for a repeated step is a hair later
	lost  bool    // that step went unanswered
}

// rewinding marks a command after which times may recur, and the last contacts are forgotten.
func (w *World) rewinding(e *entry) *entry {
	e.stamp = func(c *clock) { *c = clock{} }
	e.done = func(*pb.Result) { w.pairs = pairs{} }
	return e
}

// pairs are those of the last answered step that asked for contacts.
type pairs struct {
	a, b   []uint32
	broken map[int]bool // by index, those of which a body has been removed since
	missed bool         // the server has made a later step, which its next events will start from
}

type pair struct{ a, b uint32 }

// room returns a result for somewhat more packed contacts than the last step had. Older protobuf
// runtimes grow an array many times as they decode it, which would be most of a tick's garbage.
func (p *pairs) room() *pb.Result {
	n := len(p.a) + len(p.a)/8
	packed := &pb.PackedContacts{
		A: make([]uint32, 0, n), PushX: make([]float64, 0, n),
		B: make([]uint32, 0, n), PushY: make([]float64, 0, n),
	}
	return &pb.Result{Result: &pb.Result_Stepped{Stepped: &pb.Stepped{Contacts: &pb.Contacts{Packed: packed}}}}
}

// remove notes removed bodies. If one is put again, its pairs end and begin anew.
func (p *pairs) remove(ids []uint32) {
	if len(ids) == 0 {
		return
	}
	slices.Sort(ids)
	for i := range p.a {
		_, a := slices.BinarySearch(ids, p.a[i])
		_, b := slices.BinarySearch(ids, p.b[i])
		if a || b {
			if p.broken == nil {
				p.broken = map[int]bool{}
			}
			p.broken[i] = true
		}
	}
}

// follow remembers a step's pairs. After a missed one, it makes the events start from those that
// the game last saw.
func (p *pairs) follow(stepped *pb.Stepped) {
	if p.missed {
		p.mend(stepped)
	}
	packed := stepped.GetContacts().GetPacked()
	*p = pairs{a: append(p.a[:0], packed.GetA()...), b: append(p.b[:0], packed.GetB()...)}
	for _, contact := range stepped.GetContacts().GetContacts() {
		p.a, p.b = append(p.a, contact.A), append(p.b, contact.B)
	}
}

func (p *pairs) mend(stepped *pb.Stepped) {
	ended := make(map[pair]int, len(p.a))
	for i := range p.a {
		ended[pair{p.a[i], p.b[i]}] = i
	}
	began := func(now pair) bool {
		i, seen := ended[now]
		if seen && !p.broken[i] {
			delete(ended, now)
			return false
		}
		return true
	}
	for _, contact := range stepped.GetContacts().GetContacts() {
		contact.Began = began(pair{contact.A, contact.B})
	}
	packed := stepped.GetContacts().GetPacked()
	for i := range packed.GetFlags() {
		if packed.Flags[i] &^= ContactBegan; began(pair{packed.A[i], packed.B[i]}) {
			packed.Flags[i] |= ContactBegan
		}
	}
	stepped.Ended = nil
	for each := range ended {
		stepped.Ended = append(stepped.Ended, &pb.BodyPair{A: each.a, B: each.b})
	}
	slices.SortFunc(stepped.Ended, func(x, y *pb.BodyPair) int {
		return or(cmp.Compare(x.A, y.A), cmp.Compare(x.B, y.B))
	})
}

// clone returns a message that shares nothing with the caller's, and an empty one for nil.
func clone[T any, M interface {
	*T
	proto.Message
}](message M) M {
	if message == nil {
		return new(T)
	}
	return proto.Clone(message).(M)
}
