package collide

import (
	pb "collide/collidepb"
)

// The bits of PackedContacts.Flags.
const (
	ContactSensor = 1 << iota
	ContactBegan
	ContactSwept
	ContactApproximate
	ContactRemoved
)

// The bits of PackedMoved.Flags.
const (
	MoveHitWall = 1 << iota
	MoveHitCeiling
	MoveStuck
	MoveNoSuchBody
	MoveApproximate
)

// The bits of PackedHits.Flags and Seen.Flags.
const (
	HitInside    = 1
	HitRemoved   = 16
	SeenByMargin = 1
	SeenRemoved  = 16
)

// Move moves a probe without passing through anything. With Apply, its body ends up there.
func (w *World) Move(move *pb.Move) *Call[*pb.Moved] {
	return call(w, &pb.Command{Command: &pb.Command_Move{Move: move}}, (*pb.Result).GetMoved)
}

// Moves is a Move of each of many bodies in turn, at far less cost. If it fails, none has moved.
func (w *World) Moves(moves *pb.Moves) *Call[*pb.PackedMoved] {
	return call(w, &pb.Command{Command: &pb.Command_Moves{Moves: moves}}, (*pb.Result).GetPackedMoved)
}

// EditMask paints a body's mask with a brush or a patch. The edit is there again after a reset.
func (w *World) EditMask(edit *pb.EditMask) *Call[*pb.Edited] {
	return call(w, &pb.Command{Command: &pb.Command_EditMask{EditMask: edit}}, (*pb.Result).GetEdited)
}

// CheckShot judges a player's claim of a hit, in the world as that player saw it.
func (w *World) CheckShot(shot *pb.CheckShot) *Call[*pb.Shot] {
	return call(w, &pb.Command{Command: &pb.Command_CheckShot{CheckShot: shot}}, (*pb.Result).GetShot)
}

// Raycast finds what a ray meets, nearest first.
func (w *World) Raycast(ray *pb.Raycast) *Call[*pb.Hits] {
	return call(w, &pb.Command{Command: &pb.Command_Raycast{Raycast: ray}}, (*pb.Result).GetHits)
}

// Raycasts finds the nearest hit of each of many rays.
func (w *World) Raycasts(rays *pb.Raycasts) *Call[*pb.PackedHits] {
	return call(w, &pb.Command{Command: &pb.Command_Raycasts{Raycasts: rays}}, (*pb.Result).GetPackedHits)
}

// Sweep finds what a probe meets along a line, nearest first.
func (w *World) Sweep(sweep *pb.Sweep) *Call[*pb.Hits] {
	return call(w, &pb.Command{Command: &pb.Command_Sweep{Sweep: sweep}}, (*pb.Result).GetHits)
}

// Overlap finds the bodies that a probe overlaps.
func (w *World) Overlap(overlap *pb.Overlap) *Call[*pb.Contacts] {
	return call(w, &pb.Command{Command: &pb.Command_Overlap{Overlap: overlap}}, (*pb.Result).GetContacts)
}

// Nearest finds the bodies closest to a probe.
func (w *World) Nearest(nearest *pb.Nearest) *Call[*pb.Contacts] {
	return call(w, &pb.Command{Command: &pb.Command_Nearest{Nearest: nearest}}, (*pb.Result).GetContacts)
}

// FindContacts finds every pair that overlaps, and records no frame.
func (w *World) FindContacts(find *pb.FindContacts) *Call[*pb.Contacts] {
	return call(w, &pb.Command{Command: &pb.Command_FindContacts{FindContacts: find}}, (*pb.Result).GetContacts)
}

// TestPair tests two probes against each other, whatever their layers.
func (w *World) TestPair(test *pb.TestPair) *Call[*pb.PairResult] {
	return call(w, &pb.Command{Command: &pb.Command_TestPair{TestPair: test}}, (*pb.Result).GetPair)
}

// Look finds which targets each of many eyes sees.
func (w *World) Look(look *pb.Look) *Call[*pb.Seen] {
	return call(w, &pb.Command{Command: &pb.Command_Look{Look: look}}, (*pb.Result).GetSeen)
}

// VisibleArea finds the outline of all that one eye sees.
func (w *World) VisibleArea(area *pb.VisibleArea) *Call[*pb.Area] {
	return call(w, &pb.Command{Command: &pb.Command_VisibleArea{VisibleArea: area}}, (*pb.Result).GetArea)
}

// GetBodies gives bodies as the server has them, now or in the past.
func (w *World) GetBodies(get *pb.GetBodies) *Call[*pb.Bodies] {
	return call(w, &pb.Command{Command: &pb.Command_GetBodies{GetBodies: get}}, (*pb.Result).GetBodies)
}

// GetShapes gives uploaded shapes as the server has them, now or in the past.
func (w *World) GetShapes(get *pb.GetShapes) *Call[*pb.Shapes] {
	return call(w, &pb.Command{Command: &pb.Command_GetShapes{GetShapes: get}}, (*pb.Result).GetShapes)
}

// AwaitFrame waits for the writer's next frame, which a reader's later calls see.
func (w *World) AwaitFrame(await *pb.AwaitFrame) *Call[*pb.Info] {
	return call(w, &pb.Command{Command: &pb.Command_AwaitFrame{AwaitFrame: await}}, (*pb.Result).GetInfo)
}

// Draw gives a picture of the world, and of the queries before it in its round trip.
func (w *World) Draw(draw *pb.Draw) *Call[*pb.Picture] {
	return call(w, &pb.Command{Command: &pb.Command_Draw{Draw: draw}}, (*pb.Result).GetPicture)
}

// Save gives a scene that rebuilds the world, for [World.Play] or a file.
func (w *World) Save(save *pb.Save) *Call[*pb.Request] {
	return call(w, &pb.Command{Command: &pb.Command_Save{Save: save}}, (*pb.Result).GetScene)
}

// Describe tells of the server, its limits and this world.
func (w *World) Describe() *Call[*pb.Info] {
	return call(w, &pb.Command{Command: &pb.Command_Describe{}}, (*pb.Result).GetInfo)
}

// ListWorlds tells of the server's named worlds.
func (w *World) ListWorlds() *Call[*pb.Worlds] {
	return call(w, &pb.Command{Command: &pb.Command_ListWorlds{}}, (*pb.Result).GetWorlds)
}

// call queues any command but the changes that the mirror makes.
func call[T any](w *World, command *pb.Command, pick func(*pb.Result) *T) *Call[*T] {
	var e *entry
	switch c := command.GetCommand().(type) {
	case *pb.Command_Step:
		e = w.stepEntry(c.Step)
	case *pb.Command_EditMask:
		e = w.mirror.editEntry(c.EditMask)
	case *pb.Command_Savepoint:
		e = newChange(command)
	default:
		e = newEntry(command)
		if move := command.GetMove(); move.GetApply() {
			w.mirror.followMoves(e, []uint32{move.GetProbe().GetBody()})
		} else if moves := command.GetMoves(); moves.GetRules().GetApply() {
			w.mirror.followMoves(e, moves.Ids)
		}
	}
	return queueCall(w, e, pick)
}

// followMoves makes the answer to applied moves place their bodies.
func (m *mirror) followMoves(e *entry, ids []uint32) {
	type mover struct {
		*body
		index, placed int
	}
	movers := make([]mover, 0, len(ids))
	for i, id := range ids {
		if b := m.find(id); b != nil {
			b.pending++
			movers = append(movers, mover{b, i, b.placed})
		}
	}
	e.counted = true
	e.done = func(result *pb.Result) {
		one, many := result.GetMoved(), result.GetPackedMoved()
		for _, b := range movers {
			switch i := b.index; {
			case b.body.placed != b.placed: // The game has put it elsewhere since.
			case one != nil:
				b.x, b.y, b.known = one.Position.GetX(), one.Position.GetY(), b.known|position
			case i < min(len(many.GetX()), len(many.GetY()), len(many.GetFlags())) && many.Flags[i]&MoveNoSuchBody == 0:
				b.x, b.y, b.known = many.X[i], many.Y[i], b.known|position
			}
			m.release(b.body)
		}
	}
	e.failed = func(_ error, how fate) {
		for _, b := range movers {
			if how == unanswered {
				m.suspect(b.body, position)
			}
			m.release(b.body)
		}
	}
}

// editEntry asks for the tiles that an edit changes, and remembers them.
func (m *mirror) editEntry(edit *pb.EditMask) *entry {
	edit = clone(edit)
	wantsTiles := edit.Tiles
	edit.Tiles = true
	e := newChange(&pb.Command{Command: &pb.Command_EditMask{EditMask: edit}})
	b := m.find(edit.Body)
	if b == nil {
		return e
	}
	g := b.geometry
	g.touched = true
	b.pending++
	e.done = func(result *pb.Result) {
		if edited := result.GetEdited(); edited != nil {
			m.remember(b, g, edit.Part, clone(edited).Tiles)
			if !wantsTiles {
				edited.Tiles = nil
			}
		}
		m.release(b)
	}
	e.failed = func(_ error, how fate) {
		if how == unanswered {
			m.suspect(b, wholeShape)
		}
		m.release(b)
	}
	return e
}
