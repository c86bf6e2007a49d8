namespace Collide;

/// <summary>The things about a body that are sent, or known, apart from each other.</summary>
[Flags]
internal enum Aspects
{
    // SetPoses carries these.
    X = 1,
    Y = 2,
    Position = X | Y,
    Angle = 4,
    FlipX = 8,
    Jump = 16,
    Shape = 32,
    Posed = 63,

    // PutBodies carries these.
    Fields = 64,
    Pose = 128, // the whole of it, for the sake of scale and flip_y
    Geometry = 256,
    Put = Fields | Pose | Geometry,

    Tiles = 512,
}

/// <summary>All of a body that only the server can judge.</summary>
internal record struct Traits
{
    public Geometry Geometry;
    public string Layer, Label;
    public uint Group;
    public bool IsFixed, IsSensor, IsContinuous;
    public Point? OneWay;
    public double Scale;

    /// <summary>Those of a body that came with a copy. Only these have no Layer.</summary>
    public static Traits Unknown => new() { Scale = 1 };

    public readonly bool HasGeometry => Geometry.Shape != 0 || Geometry.Parts.Count > 0;

    public static Traits Of(Body body) =>
        (body.Shape != 0 ? 1 : 0) + (body.Parts.Count > 0 ? 1 : 0) + (body.KeepShape ? 1 : 0) > 1
        ? throw new CollideException(Code.Invalid, "give only one of shape, parts and keep_shape") { BodyId = body.Id }
        : new()
        {
            Geometry = new(body.Shape, body.Shape == 0 ? [.. body.Parts] : null),
            Layer = body.Layer,
            Label = body.Label,
            Group = body.Group,
            IsFixed = body.Fixed,
            IsSensor = body.Sensor,
            IsContinuous = body.Continuous,
            OneWay = body.OneWay is null ? default(Point?) : (Point)body.OneWay,
        };

    public readonly bool Equals(Traits other) =>
        (Layer, Label, Group) == (other.Layer, other.Label, other.Group)
        && (IsFixed, IsSensor, IsContinuous) == (other.IsFixed, other.IsSensor, other.IsContinuous)
        && Nullable.Equals(OneWay, other.OneWay) && Scale == other.Scale && Geometry.SameAs(other.Geometry);

    public override readonly int GetHashCode() => HashCode.Combine(Layer, Label, Group);

    /// <summary>With no geometry and no pose.</summary>
    public readonly Body ToMessage(uint id) => new()
    {
        Id = id,
        Layer = Layer,
        Label = Label,
        Group = Group,
        Fixed = IsFixed,
        Sensor = IsSensor,
        Continuous = IsContinuous,
        OneWay = OneWay is { } side ? (Vec2)side : null,
    };
}

/// <summary>All that has been done to a body's masks: the newest cells of each tile that has changed.</summary>
internal sealed class Edits
{
    public Dictionary<(uint Part, uint X, uint Y), Patch> Tiles { get; } = [];

    /// <summary>The parts of its shared shape at the first change, since which it no longer follows that.</summary>
    public Geometry? Geometry { get; set; }

    /// <summary>Or if the shape came with a copy, or is not known: the game's own shapes at that change.</summary>
    public ShapeVersion? Basis { get; set; }
}

/// <summary>The shapes that the server had taken at some moment. Later moments have greater serials.</summary>
internal sealed class ShapeVersion(int serial, Dictionary<uint, Part[]> shapes)
{
    public int Serial => serial;

    public Dictionary<uint, Part[]> Shapes => shapes;
}
