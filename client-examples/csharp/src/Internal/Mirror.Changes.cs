namespace Collide;

// Turns what is dirty into entries.
internal sealed partial class Mirror
{
    // Poses and removals are cut into commands of this size at most. It is far below a server's usual
    // limit, so commands that are queued for one server also fit the next.
    private const int LargestCommand = 48 << 10;
    private const int CommandOverhead = 64;

    private readonly List<WorldBody>?[] _posedBy = new List<WorldBody>?[(int)Aspects.Posed + 1];
    private readonly List<WorldBody> _edited = [];

    /// <summary>Counts the times that the world has been forgotten.</summary>
    public int Generation { get; private set; }

    public long MaxRequestBytes { get; set; }

    private int RoomInCommand => (int)Math.Min(LargestCommand, MaxRequestBytes) - CommandOverhead;

    private int IdsInCommand => Math.Max(RoomInCommand / 5, 1);

    /// <summary>
    /// Queues all that is dirty, in an order that the server can follow. Whatever frees memory goes before
    /// the poses, so that a LIMIT on those does not stand in the way of its remedy.
    /// </summary>
    public void Drain(List<Entry> queue)
    {
        if (Take(ref _isClearDirty))
        {
            queue.Add(new ChangeEntry(null, Command.ClearFieldNumber, null, keep: () => _isClearDirty = true));
        }
        if (Take(ref _areSettingsDirty) && _settings is not null)
        {
            queue.Add(SettingsChange(_settings));
        }
        _source?.Bodies.Drain(queue, IdsInCommand);
        _source?.Shapes.Drain(queue, IdsInCommand);
        if (Take(ref _areLayersDirty))
        {
            NameLayersInCopy(queue);
        }
        if (_removedBodies.Count > 0)
        {
            queue.AddRange(_removedBodies.OrderBy(id => id).InRunsOf(IdsInCommand).Select(Removal));
            _removedBodies.Clear();
        }
        if (Take(ref _isMatrixDirty))
        {
            queue.Add(MatrixChange(_matrix));
        }
        DrainShapes(queue, removed: false);
        DrainBodies(queue);
        DrainPoses(queue, Aspects.Shape);
        foreach (var body in _edited)
        {
            QueueTiles(queue, body, body.Edits!);
        }
        DrainShapes(queue, removed: true);
        DrainPoses(queue, 0);
        _dirtyShapes.Clear();
        _edited.Clear();
        DirtyBodies.Clear();
    }

    /// <summary>
    /// For a call that is made with no connection. Only the server's answer tells which is needed: the
    /// changes, those and a repair of what is in doubt, or an upload of everything.
    /// </summary>
    public void DrainForReconnect(List<Entry> changes, List<Entry> repair, List<Entry> upload)
    {
        bool clears = _isClearDirty;
        Drain(changes);

        var irreparable = Irreparable;
        _doubts.ForEach(doubt => doubt.Body.MarkAgain(irreparable.Contains(doubt.Body.Id) ? 0 : doubt.Aspects));
        Drain(repair);

        _isClearDirty = clears;
        _areSettingsDirty = true;
        if (_source is var (bodies, shapes))
        {
            RestoreCopy(upload, bodies, shapes);
        }
        // With no matrix of its own, a copy keeps its source's.
        _isMatrixDirty = _matrix is not null || (!IsCopy && _layers.Count > 0);
        _dirtyShapes.UnionWith(_shapes.Keys.Concat(_acceptedShapes.Keys));
        foreach (var body in Bodies.Values.Where(body => body.IsHeld || IsCopy))
        {
            bool isRestored = body.Edits?.Basis is not null;
            body.MarkAgain(isRestored ? body.Known & ~(Aspects.Geometry | Aspects.Shape) : body.Known | Aspects.Tiles);
        }
        Drain(upload);
    }

    /// <summary>The connection is back, and what was in doubt is seen to.</summary>
    public void Reconnected() => _doubts.Clear();

    private static bool Take(ref bool flag)
    {
        bool was = flag;
        flag = false;
        return was;
    }

    private ChangeEntry SettingsChange(Configure settings) => new(
        null, Command.ConfigureFieldNumber, settings,
        keep: () => _areSettingsDirty = true,
        accept: () => _acceptedSettings = settings,
        takeBack: _ => _settings = ReferenceEquals(_settings, settings) ? _acceptedSettings : _settings);

    private ChangeEntry MatrixChange(SetLayers? matrix)
    {
        var command = new SetLayers { Names = { _layers.Keys } };
        command.MergeFrom(matrix);
        return new ChangeEntry(this, Command.SetLayersFieldNumber, command,
            keep: () => _isMatrixDirty = _matrix is not null || !HasUnknownBodies,
            accept: () =>
            {
                _acceptedMatrix = matrix;
                var paired = command.Only.Concat(command.Never).SelectMany(pair => new[] { pair.A, pair.B });
                command.Names.Concat(paired).ToList().ForEach(name => AddLayer(name, 0));
            },
            takeBack: _ => _matrix = ReferenceEquals(_matrix, matrix) ? _acceptedMatrix : _matrix);
    }

    private void AddLayer(string name, uint body)
    {
        if (name != "")
        {
            _layers.TryAdd(name, body);
        }
    }

    private ChangeEntry Removal(uint[] ids) => new(
        this, Command.RemoveBodiesFieldNumber, new RemoveBodies { Ids = { ids } },
        keep: () => _removedBodies.UnionWith(ids),
        accept: () => Timeline.NoteRemoval(ids));

    private void DrainShapes(List<Entry> queue, bool removed)
    {
        foreach (uint id in _dirtyShapes)
        {
            if (_shapes.TryGetValue(id, out var parts) != removed)
            {
                queue.Add(ShapeChange(id, parts));
            }
        }
    }

    private static PutShapes ShapeCommand(uint id, Part[] parts) =>
        new() { Shapes = { new Shape { Id = id, Parts = { parts } } } };

    private ChangeEntry ShapeChange(uint id, Part[]? parts)
    {
        bool isTakenBack = false;
        return new ChangeEntry(
            this,
            parts is null ? Command.RemoveShapesFieldNumber : Command.PutShapesFieldNumber,
            parts is null ? new RemoveShapes { Ids = { id } } : ShapeCommand(id, parts),
            keep: () =>
            {
                if (!isTakenBack || _shapes.ContainsKey(id))
                {
                    _dirtyShapes.Add(id);
                }
            },
            accept: () =>
            {
                _acceptedShapes.Remove(id);
                _shapeSerial++;
                if (parts is not null)
                {
                    _acceptedShapes.Add(id, parts);
                }
            },
            takeBack: error =>
            {
                (error.ShapeId, isTakenBack) = (id, true);
                TakeBackShape(id, parts);
            })
        {
            FindStake = () => parts is null || _shapes.GetValueOrDefault(id) != parts ? Stake.None
                : !_acceptedShapes.TryGetValue(id, out var accepted) ? Stake.New
                : accepted == parts ? Stake.None : Stake.Changed,
            Withdraw = () =>
            {
                bool isOurs = !_followsUpdates && _source?.Shapes.Has(id) != true && UserOf(id) is null;
                if (isOurs)
                {
                    RemoveShape(id);
                }
                return isOurs;
            },
        };
    }

    /// <summary>A put for each body, so that even a LIMIT names it. Sorts the poses by their aspects.</summary>
    private void DrainBodies(List<Entry> queue)
    {
        foreach (var body in DirtyBodies)
        {
            var dirty = body.IsAlive ? body.Dirty & (body.Known | Aspects.Jump | Aspects.Tiles) : 0;
            (body.Dirty, body.WasSent) = (0, true);
            // A put carries the new shape as well. And only a put can carry the parts that it may have been taken back to.
            if ((dirty & Aspects.Shape) != 0 && body.IsHeld && ((dirty & Aspects.Put) != 0 || body.PutGeometry.Shape == 0))
            {
                dirty |= Aspects.Geometry;
            }
            if ((dirty & Aspects.Put) != 0)
            {
                queue.Add(PutChange(body, dirty));
                dirty &= (dirty & Aspects.Pose) != 0 ? ~(Aspects.Position | Aspects.Angle | Aspects.FlipX) : dirty;
                dirty = (dirty & Aspects.Geometry) != 0 ? (dirty & ~Aspects.Shape) | Aspects.Tiles : dirty;
            }
            if ((dirty & Aspects.Posed) != 0)
            {
                (_posedBy[(int)(dirty & Aspects.Posed)] ??= []).Add(body);
            }
            if ((dirty & (Aspects.Tiles | Aspects.Shape)) != 0 && body.Edits is not null)
            {
                _edited.Add(body);
            }
        }
    }

    private ChangeEntry PutChange(WorldBody body, Aspects dirty)
    {
        var (traits, edits) = (body.Traits, body.Edits);
        var message = traits.ToMessage(body.Id);
        message.KeepShape = (dirty & Aspects.Geometry) == 0;
        if (!message.KeepShape)
        {
            message.Shape = body.PutGeometry.Shape;
            message.Parts.Add(body.PutGeometry.Parts);
        }
        if ((dirty & Aspects.Pose) != 0)
        {
            message.Pose = body.ToPose();
        }
        return new ChangeEntry(this, Command.PutBodiesFieldNumber, new PutBodies { Bodies = { message } },
            keep: () => body.MarkAgain(dirty),
            accept: () =>
            {
                (body.Accepted, body.AcceptedEdits) = (traits, edits);
                AddLayer(traits.Layer, body.Id);
            },
            takeBack: error =>
            {
                error.BodyId = body.Id;
                TakeBack(body, traits);
            })
        {
            Doubt = () => body.MayHaveBeenPut |= !message.KeepShape,
            FindStake = () => !body.IsAlive || body.Traits != traits || body.Accepted == traits ? Stake.None
                : body.Accepted is null ? Stake.New : Stake.Changed,
            Withdraw = () =>
            {
                bool isOurs = body.IsAlive && !_followsUpdates && _source?.Bodies.Has(body.Id) != true;
                if (isOurs)
                {
                    Remove(body.Id);
                }
                return isOurs;
            },
        };
    }

    private void DrainPoses(List<Entry> queue, Aspects having)
    {
        int most = Math.Max(RoomInCommand / PosesEntry.BytesPerBody, 1);
        for (int aspects = (int)having; aspects < _posedBy.Length; aspects++)
        {
            if (_posedBy[aspects] is { Count: > 0 } bodies)
            {
                for (int start = 0; start < bodies.Count; start += most)
                {
                    queue.Add(new PosesEntry(this, bodies, start, Math.Min(most, bodies.Count - start), (Aspects)aspects));
                }
                bodies.Clear();
            }
        }
    }

    private void QueueTiles(List<Entry> queue, WorldBody body, Edits edits)
    {
        void Queue(uint part, Patch patch) => queue.Add(new ChangeEntry(
            this, Command.EditMaskFieldNumber, new EditMask { Body = body.Id, Part = part, Patch = patch },
            keep: () => body.MarkAgain(Aspects.Tiles),
            takeBack: error =>
            {
                error.BodyId = body.Id;
                if (error.Code != Code.Limit)
                {
                    edits.Tiles.Clear(); // the source of the copy no longer has that mask
                }
            }));

        // Only a change gives a body parts of its own, and its edits may have undone each other.
        if (edits.Basis is not null && edits.Tiles.FirstOrDefault() is ((var firstPart, var x, var y), { } first))
        {
            var flipped = ByteString.CopyFrom((byte)(~first.Bits.Data[0] & 0x80));
            Queue(firstPart, new() { X = x, Y = y, Bits = new() { Width = 1, Height = 1, Data = flipped } });
        }
        foreach (var (place, tile) in edits.Tiles)
        {
            Queue(place.Part, tile);
        }
    }
}
