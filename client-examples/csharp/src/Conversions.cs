// Short ways to write the messages that most queries have.
namespace Collide.V1;

/// <summary>A point or a direction, in a query or a result.</summary>
public sealed partial class Vec2
{
    /// <summary>Converts a tuple: <c>Delta = (3, 0)</c>.</summary>
    public static implicit operator Vec2((double X, double Y) tuple) => new() { X = tuple.X, Y = tuple.Y };
}

public sealed partial class Pose
{
    /// <summary>A position, with no turn: <c>Pose = (40, 0)</c>.</summary>
    public static implicit operator Pose((double X, double Y) tuple) => new() { X = tuple.X, Y = tuple.Y };

    /// <summary>A position, with no turn.</summary>
    public static implicit operator Pose(Point position) => (position.X, position.Y);
}

public sealed partial class Moment
{
    /// <summary>Exactly that time: <c>At = 41.5</c>.</summary>
    public static implicit operator Moment(double time) => new() { Time = time };
}

/// <summary>Which bodies a query considers.</summary>
public sealed partial class Filter
{
    /// <summary>One layer: <c>Filter = "walls"</c>.</summary>
    public static implicit operator Filter(string layer) => new() { Layers = { layer } };
}

public sealed partial class Probe
{
    /// <summary>A body, as it is now.</summary>
    public static implicit operator Probe(WorldBody body) => new() { Body = body };

    /// <summary>A part, in the world's coordinates.</summary>
    public static implicit operator Probe(Part part) => new() { Parts = { part } };

    /// <summary>A point.</summary>
    public static implicit operator Probe(Point point) => new() { Pose = point };
}

/// <summary>Two layers, in the collision matrix.</summary>
public sealed partial class LayerPair
{
    /// <summary>Converts a tuple: <c>Never = { ("bullets", "bullets") }</c>.</summary>
    public static implicit operator LayerPair((string A, string B) tuple) => new() { A = tuple.A, B = tuple.B };
}
