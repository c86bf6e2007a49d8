package collide

import (
	"slices"

	pb "collide/collidepb"
)

// Parts is a shape: the union of its parts. It can be assigned to the Parts field of any message.
type Parts []*pb.Part

// Circle returns a disc with its centre at (x, y).
func Circle(x, y, radius float64) Parts {
	return Parts{{Geometry: &pb.Part_Circle{Circle: &pb.Circle{X: x, Y: y, Radius: radius}}}}
}

// Rect returns a rectangle whose least corner is (x, y).
func Rect(x, y, width, height float64) Parts {
	return Parts{{Geometry: &pb.Part_Rect{Rect: &pb.Rect{X: x, Y: y, Width: width, Height: height}}}}
}

// Capsule returns all that lies within radius of a segment.
func Capsule(x1, y1, x2, y2, radius float64) Parts {
	capsule := &pb.Capsule{X1: x1, Y1: y1, X2: x2, Y2: y2, Radius: radius}
	return Parts{{Geometry: &pb.Part_Capsule{Capsule: capsule}}}
}

// Segment returns a line between two points.
func Segment(x1, y1, x2, y2 float64) Parts {
	return Parts{{Geometry: &pb.Part_Segment{Segment: &pb.Segment{X1: x1, Y1: y1, X2: x2, Y2: y2}}}}
}

// Polygon returns a filled outline, convex or not, through x0, y0, x1, y1 and so on.
func Polygon(points ...float64) Parts {
	return Parts{{Geometry: &pb.Part_Polygon{Polygon: &pb.Polygon{Points: points}}}}
}

// Polyline returns a chain of segments through x0, y0, x1, y1 and so on.
func Polyline(points ...float64) Parts {
	return Parts{{Geometry: &pb.Part_Polyline{Polyline: &pb.Polyline{Points: points}}}}
}

// Mask returns a grid of solid cells. [Tiles] and [Sprite] make the usual ones.
func Mask(mask *pb.Mask) Parts {
	return Parts{{Geometry: &pb.Part_Mask{Mask: mask}}}
}

// Tiles returns a mask of square cells from rows of text, in which '#' is solid.
func Tiles(size float64, rows ...string) Parts {
	text := &pb.Mask_Text{Text: &pb.Text{Rows: rows}}
	return Mask(&pb.Mask{CellWidth: size, CellHeight: size, Source: text})
}

// Sprite returns a mask of the opaque pixels of a PNG file's contents.
func Sprite(png []byte) Parts {
	return Mask(&pb.Mask{Source: &pb.Mask_Png{Png: &pb.Png{Data: png}}})
}

// Named returns the same parts under a name, which hits and contacts report.
func (p Parts) Named(name string) Parts {
	named := make(Parts, len(p))
	for i, part := range p {
		named[i] = &pb.Part{Name: name, Geometry: part.Geometry}
	}
	return named
}

// And returns the union of two shapes.
func (p Parts) And(other Parts) Parts {
	return append(slices.Clip(p), other...)
}

// XY returns a point or a vector.
func XY(x, y float64) *pb.Vec2 {
	return &pb.Vec2{X: x, Y: y}
}

// Time returns what gives a Step its time, for the field When.
func Time(time float64) *pb.Step_Time {
	return &pb.Step_Time{Time: time}
}
