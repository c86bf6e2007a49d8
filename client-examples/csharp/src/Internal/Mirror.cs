namespace Collide;

/// <summary>
/// The world as the game has described it, and which of that the server has yet to hear. What is here
/// is the truth: a change that has no answer is dirty again, and one that is refused is taken back.
/// </summary>
internal sealed partial class Mirror(bool isCopy)
{
    private readonly Dictionary<uint, Part[]> _shapes = [], _acceptedShapes = [];
    private Configure? _settings, _acceptedSettings;
    private SetLayers? _matrix, _acceptedMatrix;

    // A layer outlives its bodies, and a filter may still name it. With each is a body that named it, or 0.
    private readonly Dictionary<string, uint> _layers = [];

    private bool _followsUpdates;

    private readonly HashSet<uint> _dirtyShapes = [], _removedBodies = [];
    private bool _isClearDirty, _areSettingsDirty, _isMatrixDirty;

    // What the moves and edits that were cut off may have changed.
    private readonly List<(WorldBody Body, Aspects Aspects)> _doubts = [];

    /// <summary>Those that have been put, and those of a copy that the game has touched.</summary>
    public Dictionary<uint, WorldBody> Bodies { get; } = [];

    public List<WorldBody> DirtyBodies { get; } = [];

    public Timeline Timeline { get; } = new();

    public bool IsCopy => _source is not null;

    /// <summary>The bodies in doubt of which too little is here to send them again.</summary>
    public HashSet<uint> Irreparable => _doubts
        .Where(doubt => doubt.Body.IsAlive
            && (!doubt.Body.IsHeld || (doubt.Aspects != Aspects.Position && HasLostItsShape(doubt.Body))))
        .Select(doubt => doubt.Body.Id).ToHashSet();

    public bool HasUnknownBodies => IsCopy || _followsUpdates;

    public static void CheckLength(int length, int count, string field)
    {
        if (length != 0 && length != count)
        {
            throw new CollideException(Code.Invalid, $"has {length} values for {count} ids", $"set_poses.{field}");
        }
    }

    /// <summary>Null if the server cannot have such a body.</summary>
    public WorldBody? Find(uint id) =>
        Bodies.TryGetValue(id, out var body) ? body : HasUnknownBodies && id != 0 ? Bodies[id] = new(this, id) : null;

    public WorldBody Get(uint id) =>
        Find(id) ?? throw new CollideException(Code.NotFound, $"there is no body {id}") { BodyId = id };

    public WorldBody Put(uint id, Traits traits, Pose? pose, bool keepShape)
    {
        CheckId(id);
        if (pose is not null)
        {
            WorldBody.Checked(pose.X, "pose.x");
            WorldBody.Checked(pose.Y, "pose.y");
            WorldBody.Checked(pose.Angle, "pose.angle");
            WorldBody.Checked(pose.Scale, "pose.scale");
        }
        var body = keepShape ? Get(id) : Find(id) ?? (Bodies[id] = new(this, id));
        if (!keepShape && !body.IsHeld && !_removedBodies.Contains(id))
        {
            _source?.Bodies.Touch(id);
        }
        body.Put(traits, pose, keepShape);
        body.WasHandedOut = true;
        return body;
    }

    public void SetPoses(ReadOnlySpan<uint> ids, ReadOnlySpan<double> x, ReadOnlySpan<double> y, ReadOnlySpan<double> angle)
    {
        static void Check(ReadOnlySpan<double> values, int count, string field)
        {
            CheckLength(values.Length, count, field);
            foreach (double value in values)
            {
                WorldBody.Checked(value, field);
            }
        }

        Check(x, ids.Length, "x");
        Check(y, ids.Length, "y");
        Check(angle, ids.Length, "angle");
        using Rented<WorldBody> rented = new(ids.Length);
        var bodies = rented.Span;
        for (int i = 0; i < ids.Length; i++)
        {
            bodies[i] = Get(ids[i]);
        }
        for (int i = 0; i < ids.Length; i++)
        {
            if (!x.IsEmpty && !y.IsEmpty)
            {
                bodies[i].Place(x[i], y[i]);
            }
            else if (!x.IsEmpty)
            {
                bodies[i].X = x[i];
            }
            else if (!y.IsEmpty)
            {
                bodies[i].Y = y[i];
            }
            if (!angle.IsEmpty)
            {
                bodies[i].Angle = angle[i];
            }
        }
    }

    public void Remove(uint id)
    {
        CheckId(id);
        if (Bodies.Remove(id, out var body))
        {
            body.IsAlive = false;
        }
        if ((HasUnknownBodies || body is { WasSent: true }) && _removedBodies.Add(id) && body is not { IsHeld: true })
        {
            _source?.Bodies.Touch(id);
        }
        _source?.Bodies.SetRemoved(id, true);
    }

    public void PutShape(uint id, Part[] parts)
    {
        CheckId(id);
        if (!_shapes.TryGetValue(id, out var old) || !old.SequenceEqual(parts))
        {
            MarkShape(id);
            _shapes[id] = Array.ConvertAll(parts, part => part.Clone());
        }
    }

    public void RemoveShape(uint id)
    {
        CheckId(id);
        if (UserOf(id) is { } user)
        {
            throw new CollideException(Code.Conflict, $"body {user.Id} still has shape {id}") { ShapeId = id };
        }
        MarkShape(id);
        _shapes.Remove(id);
        _source?.Shapes.SetRemoved(id, true);
    }

    public void SetLayers(SetLayers matrix)
    {
        _isMatrixDirty |= !matrix.Equals(_matrix);
        _matrix = matrix;
    }

    public void Configure(Configure settings)
    {
        var merged = _settings?.Clone() ?? new();
        merged.MergeFrom(settings);
        _areSettingsDirty |= _followsUpdates || !merged.Equals(_settings);
        _settings = merged;
    }

    public void Clear()
    {
        Forget();
        _isClearDirty = true;
    }

    /// <summary>For an update or a rollback that has been queued. Only a whole update makes a world a copy.</summary>
    public void Follow(bool isWhole)
    {
        if (isWhole || _followsUpdates)
        {
            Forget();
            _followsUpdates = true;
        }
    }

    /// <summary>Forgets all but the settings, and leaves the server's world as it is.</summary>
    public void Forget()
    {
        foreach (var body in Bodies.Values)
        {
            body.IsAlive = false;
        }
        Bodies.Clear();
        _shapes.Clear();
        _acceptedShapes.Clear();
        _layers.Clear();
        _dirtyShapes.Clear();
        _removedBodies.Clear();
        (_matrix, _acceptedMatrix, _source) = (null, null, null);
        _followsUpdates = _isMatrixDirty = _areLayersDirty = false;
        Generation++;
    }

    public void Doubt(WorldBody? body, Aspects aspects)
    {
        if (body is not null)
        {
            _doubts.Add((body, aspects));
        }
    }

    /// <summary>A move or an edit has left the queue. A body of which it taught nothing is not kept.</summary>
    public void EndCall(WorldBody? body)
    {
        if (body is not null && --body.PendingCalls == 0
            && body is { IsAlive: true, Known: 0, Accepted: null, WasHandedOut: false })
        {
            Bodies.Remove(body.Id);
        }
    }

    /// <summary>The server knows no such body, or no such shape for it.</summary>
    public void TakeBackPose(WorldBody body, uint shape)
    {
        if (shape == 0)
        {
            Discard(body);
        }
        else
        {
            TakeBack(body, body.Traits with { Geometry = shape });
        }
    }

    private static void CheckId(uint id)
    {
        if (id == 0)
        {
            throw new CollideException(Code.Invalid, "must not be 0", "id");
        }
    }

    /// <summary>An edit gives a body parts of its own, so only the server can tell of those.</summary>
    private WorldBody? UserOf(uint shape) =>
        Bodies.Values.FirstOrDefault(body => body.Traits.Geometry.Shape == shape && body.Edits is null);

    private void MarkShape(uint id)
    {
        if (_dirtyShapes.Add(id) && !_shapes.ContainsKey(id))
        {
            _source?.Shapes.Touch(id);
        }
    }

    /// <summary>A body that has been changed again since gets another try.</summary>
    private void TakeBack(WorldBody body, Traits refused)
    {
        if (!body.IsAlive || body.Traits != refused)
        {
            return;
        }
        if (body.Accepted is not { } accepted || (accepted == refused && !body.IsHeld))
        {
            Discard(body);
            return;
        }
        body.Traits = accepted with { Layer = accepted.Layer ?? "", Label = accepted.Label ?? "" };
        body.Edits = body.AcceptedEdits;
        // A body that came with a copy is again known only in part.
        body.Known &= ~(accepted.Layer is null ? Aspects.Put : 0);
        body.Known &= ~(accepted.HasGeometry ? 0 : Aspects.Geometry | Aspects.Shape);
    }

    private void Discard(WorldBody body)
    {
        if (body is { IsAlive: true, MayHaveBeenPut: true })
        {
            Remove(body.Id);
        }
        else if (body.IsAlive)
        {
            body.IsAlive = false;
            Bodies.Remove(body.Id);
        }
    }

    private void TakeBackShape(uint id, Part[]? refused)
    {
        if (_shapes.GetValueOrDefault(id) != refused)
        {
            return;
        }
        _source?.Shapes.SetRemoved(id, false);
        if (_acceptedShapes.TryGetValue(id, out var accepted))
        {
            _shapes[id] = accepted;
        }
        else if (_shapes.Remove(id))
        {
            // Each of its bodies would be refused in turn.
            foreach (var body in Bodies.Values.Where(body => body.Traits.Geometry.Shape == id).ToList())
            {
                TakeBack(body, body.Traits);
            }
        }
    }
}
