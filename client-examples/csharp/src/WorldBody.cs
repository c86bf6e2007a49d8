namespace Collide;

/// <summary>
/// A body of a <see cref="World"/>. Changes to it travel with the world's next call, and only what
/// differs is sent. It converts to its id, and to a probe.
/// </summary>
/// <remarks>
/// Of a body that came from <see cref="WorldOptions.CopyOf"/> or an update, this knows only what the
/// game has given it. To read anything else throws <see cref="Code.Unsupported"/>, so ask <see cref="World.GetBodies"/>.
/// </remarks>
public sealed class WorldBody
{
    private const double Largest = 1e9;

    private readonly Mirror _mirror;
    private readonly bool _mayBeCopied; // otherwise what it has not been given is the default
    private double _x, _y, _angle;
    private bool _flipX, _flipY;

    // How often each coordinate has been given, so that an earlier move's answer does not replace it.
    private (int X, int Y) _placings;

    internal Traits Traits = new() { Layer = "", Label = "", Scale = 1 };
    internal Traits? Accepted; // what the server last took
    internal Edits? Edits; // since an edit was queued for the geometry that it has
    internal Edits? AcceptedEdits;
    internal Aspects Known, Dirty;
    internal int PendingCalls; // moves and edits that have yet to be answered
    internal bool WasSent, WasHandedOut;
    internal bool MayHaveBeenPut; // by a put that was cut off, so the server may have it though it is not Accepted

    internal WorldBody(Mirror mirror, uint id) => (_mirror, Id, _mayBeCopied) = (mirror, id, mirror.HasUnknownBodies);

    /// <summary>The id by which results name it.</summary>
    public uint Id { get; }

    /// <summary>False once it has been removed, or refused. Changing it then throws.</summary>
    public bool IsAlive { get; internal set; } = true;

    /// <summary>It is taken to travel to a new position in a straight line. An applied move sets it too.</summary>
    public Point Position
    {
        get => new(X, Y);
        set
        {
            lock (_mirror)
            {
                Place(Checked(value.X, "x"), Checked(value.Y, "y"));
            }
        }
    }

    /// <summary>One coordinate of <see cref="Position"/>.</summary>
    public double X
    {
        get => Get(_x, Aspects.X);
        set => SetCoordinate(ref _x, ref _placings.X, Checked(value, "x"), Aspects.X);
    }

    /// <summary>One coordinate of <see cref="Position"/>.</summary>
    public double Y
    {
        get => Get(_y, Aspects.Y);
        set => SetCoordinate(ref _y, ref _placings.Y, Checked(value, "y"), Aspects.Y);
    }

    /// <summary>In radians, from +x towards +y.</summary>
    public double Angle
    {
        get => Get(_angle, Aspects.Angle);
        set => Set(ref _angle, Checked(value, "angle"), Aspects.Angle);
    }

    /// <summary>Mirrors it from left to right.</summary>
    public bool FlipX
    {
        get => Get(_flipX, Aspects.FlipX);
        set => Set(ref _flipX, value, Aspects.FlipX);
    }

    /// <summary>Mirrors it from top to bottom. A change also sets the position, to what it is here.</summary>
    public bool FlipY
    {
        get => Get(_flipY, Aspects.Pose);
        set => Set(ref _flipY, value, Aspects.Pose);
    }

    /// <summary>Grows it about its position. A change also sets the position, to what it is here.</summary>
    public double Scale
    {
        get => Get(Traits.Scale, Aspects.Pose);
        set => Set(ref Traits.Scale, Checked(value, "scale"), Aspects.Pose);
    }

    /// <summary>To animate it, give it one shape's id after another. Giving it any undoes its edits.</summary>
    public Geometry Geometry
    {
        get => Get(PutGeometry, Aspects.Geometry | Aspects.Shape).Clone();
        set
        {
            lock (_mirror)
            {
                Require(value.Shape == 0 ? Aspects.Fields : 0);
                SetGeometry(value, isPut: value.Shape == 0);
            }
        }
    }

    /// <summary>Its layer. Empty means <c>default</c>.</summary>
    public string Layer
    {
        get => Get(Traits.Layer, Aspects.Fields);
        set => Set(ref Traits.Layer, value ?? "", Aspects.Fields);
    }

    /// <summary>Bodies of one group other than 0 ignore each other.</summary>
    public uint Group
    {
        get => Get(Traits.Group, Aspects.Fields);
        set => Set(ref Traits.Group, value, Aspects.Fields);
    }

    /// <summary>Scenery: two fixed bodies never make a contact.</summary>
    public bool IsFixed
    {
        get => Get(Traits.IsFixed, Aspects.Fields);
        set => Set(ref Traits.IsFixed, value, Aspects.Fields);
    }

    /// <summary>A trigger zone: it makes contacts, and blocks nothing.</summary>
    public bool IsSensor
    {
        get => Get(Traits.IsSensor, Aspects.Fields);
        set => Set(ref Traits.IsSensor, value, Aspects.Fields);
    }

    /// <summary>A projectile: a step tests its whole path, not only its end.</summary>
    public bool IsContinuous
    {
        get => Get(Traits.IsContinuous, Aspects.Fields);
        set => Set(ref Traits.IsContinuous, value, Aspects.Fields);
    }

    /// <summary>For a platform, the way that its solid side faces.</summary>
    public Point? OneWay
    {
        get => Get(Traits.OneWay, Aspects.Fields);
        set => Set(ref Traits.OneWay, value, Aspects.Fields);
    }

    /// <summary>Shown in pictures and in the inspector.</summary>
    public string Label
    {
        get => Get(Traits.Label, Aspects.Fields);
        set => Set(ref Traits.Label, value ?? "", Aspects.Fields);
    }

    /// <summary>The game's own object, to find from a result's id. It is not sent.</summary>
    public object? UserData { get; set; }

    /// <summary>Whether all is known that it takes to put it.</summary>
    internal bool IsHeld => (Known & Aspects.Geometry) != 0;

    /// <summary>Whether it is known or not.</summary>
    internal (double X, double Y, double Angle) Placement => (_x, _y, _angle);

    /// <summary>What its edits are made on.</summary>
    internal Geometry PutGeometry => Edits?.Geometry ?? Traits.Geometry;

    /// <summary>Gives its id.</summary>
    /// <exception cref="CollideException">It has been removed, and another body may have that id.</exception>
    public static implicit operator uint(WorldBody body) => body.IsAlive ? body.Id : throw body.Removed();

    /// <summary>Gives it a position with no path, so that the past has it nowhere in between.</summary>
    public void Teleport(Point position)
    {
        lock (_mirror)
        {
            Position = position;
            Mark(Aspects.Jump);
        }
    }

    internal static double Checked(double value, string field) => Math.Abs(value) <= Largest ? value : Refuse(value, field);

    internal Pose ToPose() => new() { X = _x, Y = _y, Angle = _angle, Scale = Traits.Scale, FlipX = _flipX, FlipY = _flipY };

    internal void Place(double x, double y)
    {
        if (x != _x || y != _y || PendingCalls > 0 || (Known & Aspects.Position) != Aspects.Position || !IsAlive)
        {
            Mark(Aspects.Position);
            (_x, _y, _placings) = (x, y, (_placings.X + 1, _placings.Y + 1));
        }
    }

    /// <summary>Replaces all its fields, and its pose and geometry if they are given. They have been checked.</summary>
    internal void Put(Traits traits, Pose? pose, bool keepShape)
    {
        if (!keepShape)
        {
            SetGeometry(traits.Geometry, isPut: true);
        }
        Store(ref Traits, traits with { Geometry = Traits.Geometry, Scale = Traits.Scale }, Aspects.Fields);
        if (pose is not null)
        {
            Place(pose.X, pose.Y);
            Store(ref _angle, pose.Angle, Aspects.Angle);
            Store(ref _flipX, pose.FlipX, Aspects.FlipX);
            Store(ref _flipY, pose.FlipY, Aspects.Pose);
            Store(ref Traits.Scale, pose.Scale == 0 ? 1 : pose.Scale, Aspects.Pose);
        }
    }

    internal (int, int) BeginCall()
    {
        PendingCalls++;
        return _placings;
    }

    /// <summary>Takes the position that a move reached, unless it has been given a later one.</summary>
    internal void Arrive((int X, int Y) placings, double x, double y)
    {
        _x = _placings.X == placings.X ? x : _x;
        _y = _placings.Y == placings.Y ? y : _y;
        Known |= Aspects.Position;
    }

    /// <summary>Notes that the server has yet to hear of these.</summary>
    internal void Mark(Aspects aspects)
    {
        if (!IsAlive)
        {
            throw Removed();
        }
        if (Dirty == 0 && aspects != 0)
        {
            _mirror.DirtyBodies.Add(this);
        }
        Dirty |= aspects;
        Known |= aspects & ~(Aspects.Jump | Aspects.Tiles);
    }

    /// <summary>The same for what was sent in vain, of which some may have been taken back.</summary>
    internal void MarkAgain(Aspects aspects)
    {
        if (IsAlive)
        {
            Mark(aspects & (Known | Aspects.Jump | Aspects.Tiles));
        }
    }

    private static double Refuse(double value, string field) =>
        throw new CollideException(Code.Invalid, $"expected a number within ±1e9, not {value}", field);

    private CollideException Removed() => new(Code.NotFound, $"body {Id} has been removed");

    private void Require(Aspects known)
    {
        if (!IsAlive)
        {
            throw Removed();
        }
        if ((Known & known) != known)
        {
            throw new CollideException(
                Code.Unsupported, $"the other fields of body {Id} are not known here; give them all to Put");
        }
    }

    private T Get<T>(T value, Aspects anyOf) => !_mayBeCopied || (Known & anyOf) != 0
        ? value
        : throw new CollideException(Code.Unsupported, $"only the server knows this of body {Id}; ask GetBodies");

    private void Set<T>(ref T field, T value, Aspects aspect)
    {
        lock (_mirror)
        {
            // These two travel in a put, which replaces every field.
            Require((aspect & (Aspects.Fields | Aspects.Pose)) != 0 ? Aspects.Fields : 0);
            Require(_mayBeCopied ? aspect & Aspects.Pose : 0);
            Store(ref field, value, aspect);
        }
    }

    private void Store<T>(ref T field, T value, Aspects aspect)
    {
        if ((Known & aspect) == 0 || !EqualityComparer<T>.Default.Equals(field, value))
        {
            field = value;
            Mark(aspect);
            if (aspect == Aspects.Pose)
            {
                Place(_x, _y);
            }
        }
    }

    private void SetCoordinate(ref double field, ref int placings, double value, Aspects axis)
    {
        lock (_mirror)
        {
            Mark(field != value || PendingCalls > 0 || (Known & axis) == 0 ? axis : 0);
            field = value;
            placings++;
        }
    }

    private void SetGeometry(Geometry geometry, bool isPut)
    {
        bool isKnown = IsHeld || (!isPut && (Known & Aspects.Shape) != 0);
        if (!isKnown || Edits is not null || !geometry.SameAs(Traits.Geometry))
        {
            // SetPoses can carry a shape's id, at far less cost than a put.
            Mark(geometry.Shape != 0 && (IsHeld || !isPut) ? Aspects.Shape : Aspects.Geometry);
            (Traits.Geometry, Edits) = (geometry.Clone(), null);
        }
    }
}
