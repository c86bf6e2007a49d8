namespace Collide;

// What it takes to bring back a world that began as copy_of another, of which the mirror has no copy.
internal sealed partial class Mirror
{
    private (Displaced Bodies, Displaced Shapes)? _source =
        isCopy ? (new(Command.GetBodiesFieldNumber), new(Command.GetShapesFieldNumber)) : null;

    private bool _areLayersDirty;
    private int _shapeSerial;
    private ShapeVersion? _shapeVersion;

    /// <summary>At a body's first change by an edit, notes what its cells came from.</summary>
    public void NoteOrigin(WorldBody body, Edits edits)
    {
        var accepted = body.Accepted!.Value.Geometry;
        if (body.IsHeld && _acceptedShapes.TryGetValue(accepted.Shape, out var parts))
        {
            edits.Geometry = parts;
        }
        else if (IsCopy && accepted.Parts.Count == 0)
        {
            _shapeVersion = _shapeVersion?.Serial == _shapeSerial ? _shapeVersion : new(_shapeSerial, new(_acceptedShapes));
            edits.Basis = _shapeVersion;
        }
    }

    /// <summary>It was edited with a shape of the source's, which the game has since replaced or removed.</summary>
    private bool HasLostItsShape(WorldBody body) =>
        body.Edits?.Basis is not null && _source!.Value.Shapes.Has(body.Traits.Geometry.Shape);

    /// <summary>Queues what must come first in a fresh copy: removals, and edits among the shapes of their time.</summary>
    private void RestoreCopy(List<Entry> queue, Displaced bodies, Displaced shapes)
    {
        _areLayersDirty = _matrix is null;
        _removedBodies.UnionWith(bodies.Removed);
        Drain(queue);

        var sent = new Dictionary<uint, Part[]>();
        var edited = Bodies.Values.Where(body => body.Edits?.Basis is not null);
        foreach (var group in edited.GroupBy(body => body.Edits!.Basis!).OrderBy(group => group.Key.Serial))
        {
            foreach (var (id, parts) in group.Key.Shapes.Except(sent).ToList())
            {
                sent[id] = parts;
                queue.Add(new ChangeEntry(this, Command.PutShapesFieldNumber, ShapeCommand(id, parts), keep: () => { }));
            }
            foreach (var body in group)
            {
                body.MarkAgain(Aspects.Geometry | Aspects.Shape | Aspects.Tiles);
            }
            Drain(queue);
        }
        _dirtyShapes.UnionWith(sent.Keys.Concat(shapes.Removed));
    }

    /// <summary>
    /// SetLayers would replace the source's matrix. So each layer is named by a stand-in, with the id of the
    /// body that first named it, which is then removed or put.
    /// </summary>
    private void NameLayersInCopy(List<Entry> queue)
    {
        foreach (var (layer, id) in _layers)
        {
            var body = Bodies.GetValueOrDefault(id);
            if (body is { IsHeld: false, Accepted: not null })
            {
                continue;
            }
            var standIn = new PutBodies { Bodies = { new Body { Id = id, Layer = layer, Parts = { Parts.Circle(1) } } } };
            queue.Add(new ChangeEntry(this, Command.PutBodiesFieldNumber, standIn, keep: () => _areLayersDirty = true));
            if (body is not { IsHeld: true })
            {
                _removedBodies.Add(id);
            }
        }
    }
}

/// <summary>
/// The ids of a source's bodies, or of its shapes, that the game has replaced or removed. The server is
/// asked about each id before its first change, so those that the source never had are not kept.
/// </summary>
/// <param name="query">The number of GetBodies or GetShapes. They have the same form, and so do their results.</param>
internal sealed class Displaced(int query)
{
    private readonly Dictionary<uint, bool> _wasRemoved = [];
    private readonly List<uint> _unasked = [];

    public IEnumerable<uint> Removed => _wasRemoved.Where(entry => entry.Value).Select(entry => entry.Key);

    public bool Has(uint id) => _wasRemoved.ContainsKey(id);

    /// <summary>For a change to an id that the game does not hold.</summary>
    public void Touch(uint id)
    {
        if (_wasRemoved.TryAdd(id, false))
        {
            _unasked.Add(id);
        }
    }

    public void SetRemoved(uint id, bool isRemoved)
    {
        if (Has(id))
        {
            _wasRemoved[id] = isRemoved;
        }
    }

    public void Drain(List<Entry> queue, int idsInCommand)
    {
        if (_unasked.Count > 0)
        {
            queue.AddRange(_unasked.InRunsOf(idsInCommand).Select(ids => new Question(_wasRemoved, query, ids)));
            _unasked.Clear();
        }
    }

    /// <summary>If it has no answer, its ids are kept. That costs only their room.</summary>
    private sealed class Question(Dictionary<uint, bool> kept, int query, uint[] ids) : Entry(query, new GetBodies { Ids = { ids } })
    {
        public override void Answered(ReadOnlySpan<byte> answer)
        {
            var absent = ids.ToHashSet();
            for (var found = new FieldReader(answer); found.Next(V1.Bodies.Bodies_FieldNumber);)
            {
                absent.Remove(found.Value.UInt32(Body.IdFieldNumber));
            }
            foreach (uint id in absent)
            {
                kept.Remove(id);
            }
        }
    }
}
