package collide

// The commands that bring the server up to date with the mirror. Each tells the mirror what became
// of it. A body or a shape that is put has a command to itself, so that any refusal names it.

import (
	"cmp"
	"slices"
	"sync"

	pb "collide/collidepb"
)

const (
	commandBytes = 64 // at most, for the tags and lengths of a command of arrays
	idBytes      = 5  // at most, for a varint
	poseBytes    = 4 + 3*8 + idBytes + 1 + 4
	// The server decodes a command whole, so a long list is better sent in several.
	maxListLength = 1 << 16
)

// diff says what to send.
type diff struct {
	clear                    *entry
	settings, matrix, layers bool
	removals                 []uint32
	shapes                   []*shape
	bodies                   []bodyDiff
}

type bodyDiff struct {
	*body
	what aspect
}

// takeChanges returns the commands for all that is stale, which then no longer is.
func (m *mirror) takeChanges(l limits) []*entry {
	d := diff{m.clear, m.settings.stale, m.matrix.stale, m.staleLayers, m.removals, m.staleShapes, m.diffs[:0]}
	for _, b := range m.staleBodies {
		if !b.gone {
			d.bodies = append(d.bodies, bodyDiff{b, b.stale})
		}
		b.stale = 0
	}
	for _, s := range m.staleShapes {
		s.stale = false
	}
	m.clear, m.removals, m.staleShapes, m.staleBodies = nil, nil, nil, m.staleBodies[:0]
	m.settings.stale, m.matrix.stale, m.staleLayers, m.diffs = false, false, false, d.bodies
	return m.commands(d, l)
}

// upload returns the commands that make the world from an empty one, or from a copy of its source.
func (m *mirror) upload(l limits) []*entry {
	d := diff{m.clear, true, true, true, m.removedBodies.list(), nil, nil}
	for _, id := range m.removedShapes.list() {
		m.shape(id)
	}
	for _, s := range m.shapes {
		d.shapes = append(d.shapes, s)
	}
	for _, b := range m.bodies {
		if !m.follower || b.fields != nil && !b.geometry.borrowed() {
			d.bodies = append(d.bodies, bodyDiff{b, b.known | fields | wholeShape})
		}
	}
	return m.commands(d.sorted(), l)
}

// repair returns the commands that take back unanswered moves and edits, if any can.
func (m *mirror) repair(l limits) (commands []*entry, irreparable bool) {
	var d diff
	for b, what := range m.suspects {
		if b.gone && (b.fields != nil || !m.mayLend(b.id)) {
			continue // It has been removed.
		}
		if b.fields == nil || what&position&^b.known != 0 || what&wholeShape != 0 && b.geometry.borrowed() {
			return nil, true
		}
		d.bodies = append(d.bodies, bodyDiff{b, what})
	}
	return m.commands(d.sorted(), l), false
}

func (d diff) sorted() diff {
	slices.SortFunc(d.shapes, func(a, b *shape) int { return cmp.Compare(a.id, b.id) })
	slices.SortFunc(d.bodies, func(a, b bodyDiff) int { return cmp.Compare(a.id, b.id) })
	return d
}

// commands puts first what makes room, so that a limit on what follows cannot hold up its remedy.
func (m *mirror) commands(d diff, l limits) (list []*entry) {
	if d.clear != nil {
		list = append(list, d.clear)
	}
	if d.settings && m.settings.value != nil {
		command := &pb.Command_Configure{Configure: m.settings.value}
		list = append(list, m.settings.change(&pb.Command{Command: command}))
	}
	if d.layers && m.matrix.value == nil && m.source != "" {
		list = append(list, m.nameLayersInCopy()...)
	}
	inPieces(d.removals, l, idBytes, func(ids []uint32) { list = append(list, m.removeBodies(ids)) })
	if d.matrix && (m.matrix.value != nil || m.source == "" && !m.follower && len(m.layers) > 0) {
		list = append(list, m.setLayers())
	}
	var newcomers []*body
	for _, b := range d.bodies {
		if b.what&wholeShape != 0 && b.inSource && b.fields != nil && b.taken == (traits{}) && m.source != "" {
			newcomers = append(newcomers, b.body)
		}
	}
	inPieces(newcomers, l, idBytes, func(bodies []*body) { list = append(list, m.askSource(bodies)) })
	list = append(list, m.replayBorrowed(&d)...)
	for _, s := range d.shapes {
		if s.value != nil {
			list = append(list, m.shapeChange(s))
		}
	}
	for _, b := range d.bodies {
		if b.what&needsPut != 0 && !b.replays() {
			list = append(list, m.putBody(b)...)
		}
	}

	// Bodies with the same columns share a command. Shapes go once no body has them.
	for _, b := range d.bodies {
		if columns := b.columns(); columns != 0 {
			m.groups[columns] = append(m.groups[columns], b.body)
		}
	}
	setPoses := func(withShape aspect) {
		for columns, group := range &m.groups {
			if columns := aspect(columns); columns&shapeID == withShape {
				inPieces(group, l, poseBytes, func(bodies []*body) { list = append(list, m.setPoses(bodies, columns)) })
				m.groups[columns] = group[:0]
			}
		}
	}
	setPoses(shapeID)
	for _, s := range d.shapes {
		if s.value == nil {
			list = append(list, m.shapeChange(s))
		}
	}
	setPoses(0)
	return list
}

// inPieces cuts a list into pieces that each fit in a request.
func inPieces[T any](items []T, l limits, itemBytes int, use func([]T)) {
	for len(items) > 0 {
		n := min(max((l.bytes-commandBytes)/itemBytes, 1), maxListLength, len(items))
		use(items[:n])
		items = items[n:]
	}
}

// replayBorrowed returns the commands for the bodies whose edits started from a borrowed mask, each
// after the shapes that there were at the time. It adds those to d, which then puts them right.
func (m *mirror) replayBorrowed(d *diff) (list []*entry) {
	var bodies []bodyDiff
	for _, b := range d.bodies {
		if b.replays() {
			bodies = append(bodies, b)
		}
	}
	slices.SortStableFunc(bodies, func(a, b bodyDiff) int { return a.geometry.basis.order - b.geometry.basis.order })
	put := map[*pb.Shape]bool{}
	for _, b := range bodies {
		for _, old := range b.geometry.basis.shapes {
			if !put[old] {
				put[old], list = true, append(list, newChange(shapeCommand(old)))
				if s := m.shape(old.Id); !slices.Contains(d.shapes, s) {
					d.shapes = append(d.shapes, s)
				}
			}
		}
		list = append(list, m.putBody(b)...)
	}
	return list
}

func (b bodyDiff) replays() bool {
	return b.what&wholeShape != 0 && b.geometry.basis != nil
}

// askSource finds out which new bodies of a copy take the place of one from its source. The others
// can be forgotten when they are removed.
func (m *mirror) askSource(bodies []*body) *entry {
	var ids []uint32
	column(&ids, bodies, func(b *body) uint32 { return b.id })
	e := newEntry(&pb.Command{Command: &pb.Command_GetBodies{GetBodies: &pb.GetBodies{Ids: ids}}})
	e.done = func(result *pb.Result) {
		found := result.GetBodies().GetBodies()
		for _, b := range bodies {
			_, b.inSource = slices.BinarySearchFunc(found, b.id, func(b *pb.Body, id uint32) int { return cmp.Compare(b.Id, id) })
			if !b.inSource {
				b.known, m.spareID = poseColumns|wholePose, b.id
			}
		}
	}
	return e
}

// change returns the entry for a command that carries the present value.
func (t *tracked[T]) change(command *pb.Command) *entry {
	e, sent := newChange(command), t.value
	e.done = func(*pb.Result) { t.taken = sent }
	e.failed = func(_ error, how fate) {
		if t.stale = true; how == refused && t.value == sent {
			t.value = t.taken
		}
	}
	return e
}

func (m *mirror) setLayers() *entry {
	matrix := clone(m.matrix.value)
	matrix.Names = append(slices.Clip(m.layers), matrix.Names...)
	e := m.matrix.change(&pb.Command{Command: &pb.Command_SetLayers{SetLayers: matrix}})
	e.then(func() {
		for _, name := range matrix.Names {
			m.nameLayer(name)
		}
		for _, pair := range append(matrix.Only, matrix.Never...) {
			m.nameLayer(pair.GetA())
			m.nameLayer(pair.GetB())
		}
	})
	return e
}

// nameLayersInCopy brings back layers that may have no body left. SetLayers would replace the
// source's matrix, so a body visits each.
func (m *mirror) nameLayersInCopy() (list []*entry) {
	if m.spareID == 0 || len(m.layers) == 0 {
		return nil
	}
	for _, layer := range m.layers {
		e := newChange(putCommand(&pb.Body{Id: m.spareID, Layer: layer, Parts: Circle(0, 0, 1)}))
		e.failed = func(_ error, how fate) { m.staleLayers = m.staleLayers || how != refused }
		list = append(list, e)
	}
	return append(list, m.removeBodies([]uint32{m.spareID}))
}

func (m *mirror) removeBodies(ids []uint32) *entry {
	e := newChange(&pb.Command{Command: &pb.Command_RemoveBodies{RemoveBodies: &pb.RemoveBodies{Ids: ids}}})
	e.failed = func(error, fate) { m.removals = append(m.removals, ids...) }
	return e
}

func (m *mirror) shapeChange(s *shape) *entry {
	sent := s.value
	command := shapeCommand(sent)
	if sent == nil {
		command.Command = &pb.Command_RemoveShapes{RemoveShapes: &pb.RemoveShapes{Ids: []uint32{s.id}}}
	}
	e := newChange(command)
	e.done = func(*pb.Result) {
		if m.shapes[s.id] = s; s.taken != sent { // An earlier removal may have pruned it.
			s.taken, m.basis = sent, nil
		}
		if sent == nil && m.source != "" {
			m.removedShapes.add(s.id)
		}
		m.pruneShape(s)
	}
	e.failed = func(err error, how fate) {
		if err := refusal(err, how); err != nil {
			if err.Shape = s.id; s.value == sent {
				m.takeBackShape(s)
				return
			}
		}
		m.shapes[s.id] = s
		m.touchShape(s)
	}
	return e
}

func shapeCommand(s *pb.Shape) *pb.Command {
	return &pb.Command{Command: &pb.Command_PutShapes{PutShapes: &pb.PutShapes{Shapes: []*pb.Shape{s}}}}
}

func patchCommand(id, part uint32, patch *pb.Patch) *pb.Command {
	edit := &pb.EditMask{Body: id, Part: part, With: &pb.EditMask_Patch{Patch: patch}}
	return &pb.Command{Command: &pb.Command_EditMask{EditMask: edit}}
}

func putCommand(b *pb.Body) *pb.Command {
	return &pb.Command{Command: &pb.Command_PutBodies{PutBodies: &pb.PutBodies{Bodies: []*pb.Body{b}}}}
}

// message returns a body's fields, with its pose or shape if those are asked for.
func (b *body) message(what aspect) *pb.Body {
	message := clone(b.fields)
	if what&wholePose != 0 {
		message.Pose = &pb.Pose{X: b.x, Y: b.y, Angle: b.angle, FlipX: b.flipX, FlipY: b.flipY, Scale: b.scale}
	}
	if what&wholeShape != 0 {
		message.Shape, message.Parts = b.geometry.shape, b.geometry.parts
	}
	message.KeepShape = message.Shape == 0 && len(message.Parts) == 0
	return message
}

// columns returns what is left for SetPoses.
func (b bodyDiff) columns() aspect {
	columns := b.what &^ needsPut
	if b.what&wholePose != 0 && b.fields != nil {
		columns &^= poseColumns
	}
	if b.what&wholeShape != 0 {
		columns &^= shapeID
	}
	return columns
}

// putBody returns the commands for a body's fields and shape, and for the edits that follow a shape.
func (m *mirror) putBody(d bodyDiff) (list []*entry) {
	b, sent := d.body, d.traits
	failed := func(err error, how fate) {
		b.maybeThere = b.maybeThere || how == unanswered
		if err := refusal(err, how); err != nil {
			err.Body = b.id
			m.takeBack(b, sent)
		}
		m.touch(b, d.what)
	}
	switch {
	case b.fields != nil:
		e := newChange(putCommand(b.message(d.what)))
		e.done = func(*pb.Result) {
			b.accept(sent, d.what&wholeShape != 0)
			m.nameLayer(sent.fields.Layer)
		}
		list = append(list, e)
	case d.what&wholeShape != 0 && b.geometry.shape != 0:
		list = append(list, m.setPoses([]*body{b}, shapeID))
	}
	if d.what&wholeShape != 0 {
		// Only a change of cells parts a body from its shape, and its edits may have cancelled out.
		mustChange := b.geometry.borrowed()
		for tile, patch := range b.geometry.tiles {
			if data := patch.Bits.GetData(); mustChange && len(data) > 0 {
				opposite := &pb.Patch{X: patch.X, Y: patch.Y, Bits: &pb.Bits{Width: 1, Height: 1, Data: []byte{^data[0] & 0x80}}}
				list, mustChange = append(list, newChange(patchCommand(b.id, tile.part, opposite))), false
			}
			list = append(list, newChange(patchCommand(b.id, tile.part, patch)))
		}
	}
	for _, e := range list {
		e.failed = failed
	}
	return list
}

// accept notes that the server has taken a body's fields, and perhaps its shape.
func (b *body) accept(sent traits, withShape bool) {
	if !withShape && b.taken.geometry != nil {
		sent.geometry = b.taken.geometry
	}
	b.taken = sent
}

// poseBuffers hold a SetPoses until it is answered.
type poseBuffers struct {
	bodies      []*body
	ids, shapes []uint32
	x, y, angle []float64
	flipX       []bool
	data        []byte
}

var posePool = sync.Pool{New: func() any { return new(poseBuffers) }}

func (m *mirror) setPoses(group []*body, columns aspect) *entry {
	p := posePool.Get().(*poseBuffers)
	p.bodies = append(p.bodies[:0], group...)
	bodies := p.bodies
	poses := &pb.SetPoses{Ids: column(&p.ids, bodies, func(b *body) uint32 { return b.id })}
	var sent []traits
	if columns&position != 0 {
		poses.X = column(&p.x, bodies, func(b *body) float64 { return b.x })
		poses.Y = column(&p.y, bodies, func(b *body) float64 { return b.y })
	}
	if columns&angle != 0 {
		poses.Angle = column(&p.angle, bodies, func(b *body) float64 { return b.angle })
	}
	if columns&flipX != 0 {
		poses.FlipX = column(&p.flipX, bodies, func(b *body) bool { return b.flipX })
	}
	if columns&shapeID != 0 {
		poses.Shape = column(&p.shapes, bodies, func(b *body) uint32 { return b.geometry.shape })
		column(&sent, bodies, func(b *body) traits { return b.traits })
	}
	if columns&jump != 0 {
		poses.Teleported = poses.Ids
	}
	e := &entry{change: true, counted: true}
	e.data, e.err = encode(p.data, &pb.Command{Command: &pb.Command_SetPoses{SetPoses: poses}})
	e.done = func(*pb.Result) {
		for i := range sent {
			bodies[i].taken = sent[i]
		}
		clear(bodies)
		p.data = e.data
		posePool.Put(p)
	}
	e.failed = func(err error, how fate) {
		// The numbers have been checked here, so only a shape or a borrowed body can be missing.
		if err := refusal(err, how); err != nil && err.Code != pb.Code_CODE_LIMIT && uint(err.Index) < uint(len(bodies)) {
			b := bodies[err.Index]
			if err.Body = b.id; sent != nil {
				m.takeBack(b, sent[err.Index])
			} else if b.geometry.borrowed() {
				m.forget(b)
			}
		}
		for _, b := range bodies {
			m.touch(b, columns)
		}
	}
	return e
}

// column fills a buffer with a value of each body, and returns it.
func column[T any](buffer *[]T, bodies []*body, of func(*body) T) []T {
	values := slices.Grow((*buffer)[:0], len(bodies))[:len(bodies)]
	*buffer = values
	for i, b := range bodies {
		values[i] = of(b)
	}
	return values
}
