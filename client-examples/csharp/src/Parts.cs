namespace Collide;

/// <summary>What a body is made of. A part, an array of parts, or a shape's id converts to one.</summary>
public readonly struct Geometry
{
    private readonly Part[]? _parts;

    internal Geometry(uint shape, Part[]? parts) => (Shape, _parts) = (shape, parts);

    /// <summary>The id of a shape from <see cref="World.PutShape"/>, or 0 if it has parts of its own.</summary>
    public uint Shape { get; }

    /// <summary>Its own parts, if any.</summary>
    public IReadOnlyList<Part> Parts => _parts ?? [];

    /// <summary>A shape that bodies share.</summary>
    public static implicit operator Geometry(uint shape) => new(shape, null);

    /// <summary>One part.</summary>
    public static implicit operator Geometry(Part part) => new(0, [part]);

    /// <summary>The union of some parts.</summary>
    public static implicit operator Geometry(Part[] parts) => new(0, parts);

    internal Geometry Clone() => new(Shape, _parts is null ? null : Array.ConvertAll(_parts, part => part.Clone()));

    internal bool SameAs(Geometry other) =>
        Shape == other.Shape && (_parts == other._parts || Parts.SequenceEqual(other.Parts));
}

/// <summary>Makes the parts of shapes. A part's name is reported with each hit on it.</summary>
public static class Parts
{
    /// <summary>A circle about the body's position, or about <paramref name="centre"/> from it.</summary>
    public static Part Circle(double radius, Point centre = default, string name = "") =>
        new() { Name = name, Circle = new() { X = centre.X, Y = centre.Y, Radius = radius } };

    /// <summary>A rectangle about the body's position, unless its least <paramref name="corner"/> is given.</summary>
    public static Part Rect(double width, double height, Point? corner = null, string name = "")
    {
        var (x, y) = corner ?? new Point(-width / 2, -height / 2);
        return new() { Name = name, Rect = new() { X = x, Y = y, Width = width, Height = height } };
    }

    /// <summary>All that is within <paramref name="radius"/> of a segment.</summary>
    public static Part Capsule(Point start, Point end, double radius, string name = "") =>
        new() { Name = name, Capsule = new() { X1 = start.X, Y1 = start.Y, X2 = end.X, Y2 = end.Y, Radius = radius } };

    /// <summary>A line with no width.</summary>
    public static Part Segment(Point start, Point end, string name = "") =>
        new() { Name = name, Segment = new() { X1 = start.X, Y1 = start.Y, X2 = end.X, Y2 = end.Y } };

    /// <summary>A solid outline: convex or concave, in either winding.</summary>
    public static Part Polygon(IEnumerable<Point> points, string name = "") =>
        new() { Name = name, Polygon = new() { Points = { Flatten(points) } } };

    /// <summary>A chain of segments.</summary>
    public static Part Polyline(IEnumerable<Point> points, string name = "") =>
        new() { Name = name, Polyline = new() { Points = { Flatten(points) } } };

    /// <summary>Cells from rows of text, in which <c>#</c> is solid. A cell is 1 by 1 by default.</summary>
    public static Part Mask(IEnumerable<string> rows, Point cell = default, bool smooth = false, string name = "") =>
        Grid(new() { Text = new() { Rows = { rows } } }, cell, smooth, name);

    /// <summary>Cells from a PNG file's bytes: those pixels are solid whose alpha is above 127.</summary>
    public static Part Png(ReadOnlySpan<byte> file, Point cell = default, bool smooth = false, string name = "") =>
        Grid(new() { Png = new() { Data = ByteString.CopyFrom(file) } }, cell, smooth, name);

    private static Part Grid(Mask mask, Point cell, bool smooth, string name)
    {
        (mask.CellWidth, mask.CellHeight, mask.Smooth) = (cell.X, cell.Y, smooth);
        return new() { Name = name, Mask = mask };
    }

    private static IEnumerable<double> Flatten(IEnumerable<Point> points) =>
        points.SelectMany(point => new[] { point.X, point.Y });
}
