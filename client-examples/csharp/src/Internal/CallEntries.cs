// The calls that change bodies, whose answers the mirror must follow.
namespace Collide;

/// <summary>A Move or a Moves. If it is applied, the bodies follow its answer.</summary>
internal sealed class MoveEntry(int field, IMessage? command) : Entry(field, command)
{
    private Mirror? _mirror;
    private Rented<(WorldBody? Body, (int, int) Placings)> _movers;

    public override bool IsCounted => _mirror is not null;

    public void Follow(Mirror mirror, ReadOnlySpan<uint> ids)
    {
        (_mirror, _movers) = (mirror, new(ids.Length));
        for (int i = 0; i < ids.Length; i++)
        {
            var body = mirror.Find(ids[i]);
            _movers.Span[i] = (body, body?.BeginCall() ?? default);
        }
    }

    public override void Answered(ReadOnlySpan<byte> answer)
    {
        if (Field == Command.MoveFieldNumber)
        {
            var position = answer.Field(Moved.PositionFieldNumber);
            Arrive(0, position.Double(Vec2.XFieldNumber), position.Double(Vec2.YFieldNumber));
        }
        else
        {
            var x = answer.Field(PackedMoved.XFieldNumber);
            var y = answer.Field(PackedMoved.YFieldNumber);
            var flags = answer.Field(PackedMoved.FlagsFieldNumber);
            for (int i = 0; i < flags.Length; i++)
            {
                if (((MoveBits)flags[i] & MoveBits.NoBody) == 0)
                {
                    Arrive(i, x.DoubleAt(i), y.DoubleAt(i));
                }
            }
        }
        base.Answered(answer);
    }

    public override void Abandoned(CollideException error, bool mayHaveRun)
    {
        foreach (var (body, _) in mayHaveRun ? _movers.Span : default)
        {
            _mirror!.Doubt(body, Aspects.Position);
        }
        base.Abandoned(error, mayHaveRun);
    }

    public override void Release()
    {
        foreach (var (body, _) in _movers.Span)
        {
            _mirror!.EndCall(body);
        }
        _movers.Dispose();
        base.Release();
    }

    private void Arrive(int index, double x, double y)
    {
        if (index < _movers.Span.Length && _movers.Span[index] is ({ } body, var placings))
        {
            body.Arrive(placings, x, y);
            body.Accepted ??= Traits.Unknown;
        }
    }
}

/// <summary>An edit of a mask, whose tiles the body keeps.</summary>
internal sealed class EditEntry : Entry
{
    private readonly Mirror _mirror;
    private readonly WorldBody? _body;
    private readonly Edits? _edits;
    private readonly uint _part;

    public EditEntry(Mirror mirror, EditMask edit) : base(Command.EditMaskFieldNumber, new EditMask(edit) { Tiles = true })
    {
        (_mirror, _body, _part) = (mirror, mirror.Find(edit.Body), edit.Part);
        if (_body is not null)
        {
            _body.BeginCall();
            _edits = _body.Edits ??= new();
        }
    }

    public override void Answered(ReadOnlySpan<byte> answer)
    {
        if (_body is not null && Edited.Parser.ParseFrom(answer).Tiles is { Count: > 0 } tiles)
        {
            _body.Accepted ??= Traits.Unknown;
            _body.AcceptedEdits = _edits;
            if (_edits!.Tiles.Count == 0)
            {
                _mirror.NoteOrigin(_body, _edits);
            }
            foreach (var tile in tiles)
            {
                _edits.Tiles[(_part, tile.X, tile.Y)] = tile;
            }
        }
        base.Answered(answer);
    }

    public override void Abandoned(CollideException error, bool mayHaveRun)
    {
        _mirror.Doubt(mayHaveRun ? _body : null, Aspects.Geometry);
        base.Abandoned(error, mayHaveRun);
    }

    public override void Release()
    {
        _mirror.EndCall(_body);
        base.Release();
    }
}
