package collide

// Updates, by which a copy follows another world.

import (
	pb "collide/collidepb"
	"google.golang.org/protobuf/proto"
)

// Share gives the update that takes a copy to the newest frame: a difference from the one whose
// Savepoint is given as After, or else the whole frame. Its Scene is what the copy applies.
//
// With Layers, the update tells of no others. Nil Layers share all, so a list that is empty but not
// nil is refused.
func (w *World) Share(share *pb.Share) *Call[*pb.Update] {
	if layers := share.GetLayers(); layers != nil && len(layers) == 0 {
		return &Call[*pb.Update]{err: invalid("share.layers", "an empty list would share all; give nil for that")}
	}
	return call(w, &pb.Command{Command: &pb.Command_Share{Share: share}}, (*pb.Result).GetUpdate)
}

// Apply makes this world a copy of the frame that an update's Scene is of, and gives that frame's
// time. It takes back all since the last update first. A difference that does not follow that update
// is a conflict, and changes nothing.
func (w *World) Apply(scene []byte) *Call[*pb.Stepped] {
	update := new(pb.Request)
	if err := proto.Unmarshal(scene, update); err != nil || !isUpdate(update.Commands) {
		return &Call[*pb.Stepped]{err: invalid("update", "expected the whole Scene of an update from Share")}
	}
	return w.follow(update.Commands...)
}

// Rollback takes back every change and step since the last [World.Apply], and gives its time.
func (w *World) Rollback() *Call[*pb.Stepped] {
	return w.follow(&pb.Command{Command: &pb.Command_Rollback{}})
}

func isUpdate(commands []*pb.Command) bool {
	for _, command := range commands {
		switch command.Command.(type) {
		case *pb.Command_Clear, *pb.Command_Rollback, *pb.Command_Savepoint, *pb.Command_Step,
			*pb.Command_Configure, *pb.Command_SetLayers, *pb.Command_PutShapes, *pb.Command_RemoveShapes,
			*pb.Command_PutBodies, *pb.Command_RemoveBodies, *pb.Command_SetPoses, *pb.Command_EditMask:
		default:
			return false
		}
	}
	return len(commands) > 1 && commands[len(commands)-1].GetSavepoint() != nil &&
		(commands[0].GetClear() != nil || commands[0].GetRollback() != nil)
}

// follow queues commands that replace all that the mirror knew. The last one answers the call.
func (w *World) follow(commands ...*pb.Command) *Call[*pb.Stepped] {
	if err := w.writable(); err != nil {
		return &Call[*pb.Stepped]{err: err}
	}
	w.queueChanges()
	last := len(commands) - 1
	for _, command := range commands[:last] {
		w.queue = append(w.queue, newChange(command))
	}
	call := queueCall(w, w.rewinding(newChange(commands[last])), (*pb.Result).GetStepped)
	// Only a whole update makes a world a copy. In any other world, these commands fail.
	if w.mirror.follower || commands[0].GetClear() != nil {
		w.mirror = newMirror(w.mirror.settings)
		w.mirror.follower = true
	}
	return call
}
