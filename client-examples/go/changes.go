package collide

// The changes that a game makes. Each returns an error, and changes nothing, if it can tell that it
// is wrong. The rest is for the server to judge.

import (
	"slices"

	pb "collide/collidepb"
	"google.golang.org/protobuf/proto"
)

const maxCoordinate = 1e9

// Put adds a body, or replaces every field of a live one. With no Pose a live body stays where it
// is, and with KeepShape it keeps its shape and the edits to it.
//
// If the server refuses it, the calls that travel with it fail with an [Error] that names the body,
// and the change is taken back.
func (w *World) Put(given *pb.Body) error {
	given = clone(given)
	pose, next := given.Pose, &geometry{shape: given.Shape, parts: given.Parts}
	if err := or(w.writable(), checkBody(given)); err != nil {
		return err
	}
	m := w.mirror
	b := m.find(given.Id)
	if b == nil && given.KeepShape {
		return noBody(given.Id)
	}
	if b == nil {
		b = &body{id: given.Id, known: poseColumns | wholePose, traits: traits{geometry: &geometry{}}}
		m.bodies[b.id] = b
		m.touch(b, wholePose)
	}
	if b.fields == nil && b.taken == (traits{}) && b.stale == 0 && (b.known != 0 || b.geometry.touched) {
		b.taken = b.traits // A refusal must not undo what has been done to a borrowed body.
	}
	if !given.KeepShape && !b.geometry.equal(next) {
		b.geometry = next
		m.touch(b, wholeShape)
	}
	given.Pose, given.Shape, given.Parts, given.KeepShape = nil, 0, nil, false
	if !proto.Equal(b.fields, given) {
		b.fields = given
		m.touch(b, fields)
	}
	if pose != nil {
		if b.known&wholePose == 0 || b.scale != pose.Scale || b.flipY != pose.FlipY {
			b.scale, b.flipY, b.known = pose.Scale, pose.FlipY, b.known|wholePose
			m.touch(b, wholePose)
		}
		m.place(b, pose.X, pose.Y)
		update(m, b, angle, &b.angle, pose.Angle)
		update(m, b, flipX, &b.flipX, pose.FlipX)
	}
	return nil
}

func checkBody(b *pb.Body) error {
	sources := 0
	for _, given := range [...]bool{b.Shape != 0, len(b.Parts) > 0, b.KeepShape} {
		if given {
			sources++
		}
	}
	switch pose := b.Pose; {
	case b.Id == 0:
		return invalid("id", "a body's id must not be 0")
	case sources != 1:
		return bodyError(b.Id, invalid("parts", "give exactly one of Shape, Parts and KeepShape"))
	case !(pose.GetScale() >= 0 && pose.GetScale() <= maxCoordinate):
		return bodyError(b.Id, invalid("pose.scale", "must be from 0 to 1e9, not %v", pose.Scale))
	default:
		return checkPose(b.Id, pose.GetX(), pose.GetY(), pose.GetAngle())
	}
}

func checkPose(id uint32, x, y, angle float64) error {
	field, value := "pose.x", x
	switch {
	case !inRange(x):
	case !inRange(y):
		field, value = "pose.y", y
	case !inRange(angle):
		field, value = "pose.angle", angle
	default:
		return nil
	}
	return bodyError(id, invalid(field, "must be from -1e9 to 1e9, not %v", value))
}

func inRange(value float64) bool {
	return -maxCoordinate <= value && value <= maxCoordinate
}

func bodyError(id uint32, err *Error) error {
	err.Body = id
	return err
}

func noBody(id uint32) error {
	return bodyError(id, errorf(pb.Code_CODE_NOT_FOUND, "", "there is no such body"))
}

// equal reports whether giving a body the other geometry would change nothing.
func (g *geometry) equal(other *geometry) bool {
	return !g.touched && g.shape == other.shape &&
		slices.EqualFunc(g.parts, other.parts, func(a, b *pb.Part) bool { return proto.Equal(a, b) })
}

// Remove removes a body, if there is one.
func (w *World) Remove(id uint32) error {
	err := w.writable()
	if err == nil {
		w.mirror.remove(id)
	}
	return err
}

// SetPosition puts a body somewhere, along a straight path from where the last step had it.
func (w *World) SetPosition(id uint32, x, y float64) error {
	b, err := w.changing(id, checkPose(id, x, y, 0))
	if err == nil {
		w.mirror.place(b, x, y)
	}
	return err
}

// Teleport puts a body somewhere by no path, so that the past holds nothing in between.
func (w *World) Teleport(id uint32, x, y float64) error {
	err := w.SetPosition(id, x, y)
	if err == nil {
		w.mirror.touch(w.mirror.bodies[id], jump)
	}
	return err
}

// SetAngle turns a body to an angle in radians, from +x towards +y.
func (w *World) SetAngle(id uint32, radians float64) error {
	b, err := w.changing(id, checkPose(id, 0, 0, radians))
	if err == nil {
		update(w.mirror, b, angle, &b.angle, radians)
	}
	return err
}

// SetFlipX says whether a body is mirrored, left to right.
func (w *World) SetFlipX(id uint32, flipped bool) error {
	b, err := w.changing(id, nil)
	if err == nil {
		update(w.mirror, b, flipX, &b.flipX, flipped)
	}
	return err
}

// SetShape gives a body a shape from [World.PutShape], such as its next animation frame.
func (w *World) SetShape(id, shape uint32) error {
	if shape == 0 {
		return bodyError(id, invalid("shape", "a shape's id must not be 0"))
	}
	b, err := w.changing(id, nil)
	if err == nil && (b.geometry.shape != shape || b.geometry.touched) {
		b.geometry = &geometry{shape: shape}
		w.mirror.touch(b, shapeID)
	}
	return err
}

func (w *World) writable() error {
	if w.options.ReadOnly {
		return errorf(pb.Code_CODE_DENIED, "", "a reader cannot change the world")
	}
	return w.ended
}

// changing returns the body that is to change, unless there is a fault.
func (w *World) changing(id uint32, fault error) (*body, error) {
	if err := w.writable(); err != nil {
		return nil, err
	}
	if fault != nil {
		return nil, fault
	}
	if b := w.mirror.find(id); b != nil {
		return b, nil
	}
	return nil, noBody(id)
}

func (m *mirror) place(b *body, x, y float64) {
	// After a move that is still queued, even the old position is a change.
	if b.x != x || b.y != y || b.known&position == 0 || b.pending > 0 {
		b.x, b.y, b.known = x, y, b.known|position
		b.placed++
		m.touch(b, position)
	}
}

func update[T comparable](m *mirror, b *body, what aspect, field *T, value T) {
	if *field != value || b.known&what == 0 {
		*field, b.known = value, b.known|what
		m.touch(b, what)
	}
}

// Position returns where the game, or the last answered move, put a body. It does not ask the
// server, so it knows nothing of a copied body that has not been moved.
func (w *World) Position(id uint32) (x, y float64, ok bool) {
	if b := w.mirror.bodies[id]; b != nil && b.known&position != 0 {
		return b.x, b.y, true
	}
	return 0, 0, false
}

// Body returns the fields and pose of a body that the game has put, or nil. It has KeepShape in
// place of its shape, so it can be changed and given to [World.Put].
func (w *World) Body(id uint32) *pb.Body {
	b := w.mirror.bodies[id]
	if b == nil || b.fields == nil {
		return nil
	}
	return b.message(b.known & wholePose)
}

// PutShape uploads a shape for bodies to share, or replaces it in all that do.
func (w *World) PutShape(id uint32, parts Parts) error {
	if id == 0 {
		return invalid("id", "a shape's id must not be 0")
	}
	if err := w.writable(); err != nil {
		return err
	}
	s, given := w.mirror.shape(id), &pb.Shape{Id: id, Parts: parts}
	if !proto.Equal(s.value, given) {
		s.value = clone(given)
		w.mirror.touchShape(s)
	}
	return nil
}

// RemoveShape removes a shape, if there is one. It is a conflict if a body still has it.
func (w *World) RemoveShape(id uint32) error {
	if err := w.writable(); err != nil || id == 0 {
		return err
	}
	return w.mirror.removeShape(id)
}

func (m *mirror) removeShape(id uint32) error {
	for _, b := range m.bodies {
		if b.geometry.shape == id && !b.geometry.touched {
			err := errorf(pb.Code_CODE_CONFLICT, "", "body %d still has it", b.id)
			err.Shape = id
			return err
		}
	}
	s := m.shape(id)
	s.value = nil
	m.touchShape(s)
	return nil
}

// SetLayers replaces the collision matrix.
func (w *World) SetLayers(matrix *pb.SetLayers) error {
	err := w.writable()
	if err == nil {
		w.mirror.matrix.set(clone(matrix))
	}
	return err
}

// Configure changes those settings that are not 0.
func (w *World) Configure(settings *pb.Configure) error {
	err := w.writable()
	if err == nil {
		merged := clone(w.mirror.settings.value)
		proto.Merge(merged, clone(settings))
		w.mirror.settings.set(merged)
	}
	return err
}

// Clear empties the world of shapes, bodies, layers and history. The settings stay.
func (w *World) Clear() error {
	err := w.writable()
	if err == nil {
		// What is queued reports to the old mirror, which no longer matters.
		m := newMirror(w.mirror.settings)
		e := w.rewinding(newChange(clearCommand))
		e.failed = func(error, fate) { m.clear = e }
		w.mirror, m.clear = m, e
	}
	return err
}

func (t *tracked[T]) set(value T) {
	t.value, t.stale = value, true
}
