using System.Numerics;

namespace Collide;

/// <summary>A position, a direction or a velocity. A tuple <c>(x, y)</c> converts to one.</summary>
/// <param name="X">In the game's own units.</param>
/// <param name="Y">In the game's own units.</param>
public record struct Point(double X, double Y)
{
    /// <summary>Converts a tuple.</summary>
    public static implicit operator Point((double X, double Y) tuple) => new(tuple.X, tuple.Y);

    /// <summary>Converts a vector of floats.</summary>
    public static implicit operator Point(Vector2 vector) => new(vector.X, vector.Y);

    /// <summary>Converts a field of a result. One that is unset gives zero.</summary>
    public static implicit operator Point(Vec2? field) => new(field?.X ?? 0, field?.Y ?? 0);

    /// <summary>Converts to a field of a query.</summary>
    public static implicit operator Vec2(Point point) => new() { X = point.X, Y = point.Y };

    /// <summary>Adds.</summary>
    public static Point operator +(Point a, Point b) => new(a.X + b.X, a.Y + b.Y);

    /// <summary>Subtracts.</summary>
    public static Point operator -(Point a, Point b) => new(a.X - b.X, a.Y - b.Y);

    /// <summary>Scales.</summary>
    public static Point operator *(Point a, double factor) => new(a.X * factor, a.Y * factor);

    /// <summary>Gives <c>(x, y)</c>, in any culture.</summary>
    public override readonly string ToString() => FormattableString.Invariant($"({X}, {Y})");
}
