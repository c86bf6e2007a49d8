using System.Buffers;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Collide;

/// <summary>
/// A command in a world's queue, and what its outcome means for the mirror. It ends in either Answered
/// or Abandoned. One with no command only marks a place, and is answered when all before it have been.
/// </summary>
internal class Entry
{
    private const int FirstQuery = 20; // commands with lower numbers are changes

    private byte[] _bytes = [];
    private int _size;

    public Entry(int field = 0, IMessage? command = null)
    {
        Field = field;
        Encode(command);
    }

    /// <summary>Its number in Command, or 0.</summary>
    public int Field { get; }

    public Reply? Reply { get; set; }

    /// <summary>How long the server may rightly hold it.</summary>
    public double WaitSeconds { get; set; }

    /// <summary>If it fails, the server skips the rest of its request.</summary>
    public bool IsChange => Field is > 0 and < FirstQuery;

    /// <summary>It replaces the world's frames.</summary>
    public bool Rewinds => Field is Command.ClearFieldNumber or Command.RollbackFieldNumber;

    /// <summary>Its success adds 1 to the world's revision.</summary>
    public virtual bool IsCounted => IsChange;

    /// <summary>Of what WriteTo writes.</summary>
    public int Size => Field == 0 ? 0 : Wire.SizeWithHeader(Request.CommandsFieldNumber, Wire.SizeWithHeader(Field, _size));

    /// <summary>Writes it as a field of a Request. Returns the room that is left.</summary>
    public Span<byte> WriteTo(Span<byte> room)
    {
        if (Field != 0)
        {
            room = room.WriteHeader(Request.CommandsFieldNumber, Wire.SizeWithHeader(Field, _size)).WriteHeader(Field, _size);
            _bytes.AsSpan(0, _size).CopyTo(room);
        }
        return room[_size..];
    }

    /// <summary>Adds a field to the command, and returns the room for its bytes.</summary>
    public Span<byte> Append(int field, int size) => Extend(Wire.SizeWithHeader(field, size)).WriteHeader(field, size);

    /// <summary>Adds a packed array of fixed width.</summary>
    public void Append<T>(int field, ReadOnlySpan<T> values) where T : unmanaged
    {
        var bytes = MemoryMarshal.AsBytes(values);
        if (!bytes.IsEmpty)
        {
            bytes.CopyTo(Append(field, bytes.Length));
        }
    }

    public Span<byte> Extend(int size)
    {
        if (_size + size > _bytes.Length)
        {
            byte[] larger = ArrayPool<byte>.Shared.Rent(_size + size);
            _bytes.AsSpan(0, _size).CopyTo(larger);
            ArrayPool<byte>.Shared.Return(_bytes);
            _bytes = larger;
        }
        _size += size;
        return _bytes.AsSpan(_size - size, size);
    }

    /// <summary>Called as a request is put together, with the time that the entries before it leave.</summary>
    public virtual void Prepare(ref Clock clock) => clock = Rewinds ? default : clock;

    public virtual void Answered(ReadOnlySpan<byte> answer) => Reply?.Complete(answer);

    /// <summary>Sending it again would only repeat the error, so a change is taken back. Abandoned follows.</summary>
    public virtual void Refused(CollideException error) { }

    /// <summary>It has no answer. A call fails, and a change is kept for the next call.</summary>
    public virtual void Abandoned(CollideException error, bool mayHaveRun) => Reply?.Fail(error);

    /// <summary>Gives its memory back, once it has left the queue.</summary>
    public virtual void Release()
    {
        ArrayPool<byte>.Shared.Return(_bytes);
        (_bytes, _size) = ([], 0);
    }

    protected void Encode(IMessage? command)
    {
        _size = 0;
        command?.WriteTo(Extend(command.CalculateSize()));
    }
}

/// <summary>
/// A change that was made in the mirror. If it is given that, its outcome is of no account once the mirror
/// has forgotten the world that it was for.
/// </summary>
internal sealed class ChangeEntry(
    Mirror? mirror, int field, IMessage? command, Action keep, Action? accept = null, Action<CollideException>? takeBack = null)
    : Entry(field, command)
{
    private readonly int? _generation = mirror?.Generation;

    private bool Matters => _generation == mirror?.Generation;

    public override void Answered(ReadOnlySpan<byte> answer) => (Matters ? accept : null)?.Invoke();

    public override void Refused(CollideException error) => (Matters ? takeBack : null)?.Invoke(error);

    public override void Abandoned(CollideException error, bool mayHaveRun) => (Matters ? keep : null)?.Invoke();
}

/// <summary>The same aspects of the poses of some bodies.</summary>
internal sealed class PosesEntry : Entry
{
    /// <summary>The most that a body takes: its id twice, three doubles, a shape and a flip.</summary>
    public const int BytesPerBody = 4 + 4 + 3 * 8 + 5 + 1;

    private readonly Mirror _mirror;
    private readonly Aspects _aspects;
    private readonly Rented<(WorldBody Body, uint Shape)> _posed;

    public PosesEntry(Mirror mirror, List<WorldBody> bodies, int start, int count, Aspects aspects)
        : base(Command.SetPosesFieldNumber)
    {
        (_mirror, _aspects, _posed) = (mirror, aspects, new(count));
        var posed = _posed.Span;
        using Rented<uint> rentedIds = new(count);
        using Rented<double> numbers = new(3 * count);
        Span<uint> ids = rentedIds.Span;
        Span<double> x = numbers.Span[..count], y = numbers.Span.Slice(count, count), angle = numbers.Span[(2 * count)..];
        for (int i = 0; i < count; i++)
        {
            var body = bodies[start + i];
            posed[i] = (body, body.Traits.Geometry.Shape);
            (ids[i], x[i], y[i], angle[i]) = (body.Id, body.X, body.Y, body.Angle);
        }
        Append<uint>(SetPoses.IdsFieldNumber, ids);
        Append<double>(SetPoses.XFieldNumber, Has(Aspects.X) ? x : default);
        Append<double>(SetPoses.YFieldNumber, Has(Aspects.Y) ? y : default);
        Append<double>(SetPoses.AngleFieldNumber, Has(Aspects.Angle) ? angle : default);
        Append<uint>(SetPoses.TeleportedFieldNumber, Has(Aspects.Jump) ? ids : default);
        if (Has(Aspects.Shape))
        {
            AppendVarints(SetPoses.ShapeFieldNumber, static body => body.Traits.Geometry.Shape);
        }
        if (Has(Aspects.FlipX))
        {
            AppendVarints(SetPoses.FlipXFieldNumber, static body => body.FlipX ? 1u : 0);
        }
    }

    public override void Answered(ReadOnlySpan<byte> answer)
    {
        foreach (var (body, shape) in _posed.Span)
        {
            body.Accepted ??= Traits.Unknown;
            if (Has(Aspects.Shape))
            {
                (body.Accepted, body.AcceptedEdits) = (body.Accepted.Value with { Geometry = shape }, null);
            }
        }
    }

    /// <summary>The numbers have been checked here, so only an id or a shape can be unknown. A LIMIT takes nothing back.</summary>
    public override void Refused(CollideException error)
    {
        if (error.Code == Code.NotFound && error.Index < _posed.Span.Length)
        {
            var (body, shape) = _posed.Span[(int)error.Index];
            error.BodyId = body.Id;
            _mirror.TakeBackPose(body, Has(Aspects.Shape) ? shape : 0);
        }
    }

    public override void Abandoned(CollideException error, bool mayHaveRun)
    {
        foreach (var (body, _) in _posed.Span)
        {
            body.MarkAgain(_aspects);
        }
    }

    public override void Release()
    {
        _posed.Dispose();
        base.Release();
    }

    private bool Has(Aspects aspect) => (_aspects & aspect) != 0;

    private void AppendVarints(int field, Func<WorldBody, uint> valueOf)
    {
        using Rented<byte> bytes = new(5 * _posed.Span.Length);
        var room = bytes.Span;
        foreach (var (body, _) in _posed.Span)
        {
            room = room.WriteVarint(valueOf(body));
        }
        Append<byte>(field, bytes.Span[..^room.Length]);
    }
}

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

/// <summary>An array from the shared pool.</summary>
internal readonly struct Rented<T>(int count) : IDisposable
{
    private readonly T[]? _items = ArrayPool<T>.Shared.Rent(count);

    public Span<T> Span => _items.AsSpan(0, count);

    public void Dispose()
    {
        if (_items is not null)
        {
            ArrayPool<T>.Shared.Return(_items, RuntimeHelpers.IsReferenceOrContainsReferences<T>());
        }
    }
}
