using System.Buffers;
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

    public virtual Stake Stake => Stake.None;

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

    /// <summary>Called if it is abandoned, but may have run.</summary>
    public Action? Doubt { get; set; }

    /// <summary>For a put of a body or a shape.</summary>
    public Func<Stake>? FindStake { get; set; }

    /// <summary>Removes a new body or shape that the server has taken, and returns whether it could.</summary>
    public Func<bool>? Withdraw { get; set; }

    public override Stake Stake => (Matters ? FindStake : null)?.Invoke() ?? Stake.None;

    private bool Matters => _generation == mirror?.Generation;

    public override void Answered(ReadOnlySpan<byte> answer) => (Matters ? accept : null)?.Invoke();

    public override void Refused(CollideException error) => (Matters ? takeBack : null)?.Invoke(error);

    public override void Abandoned(CollideException error, bool mayHaveRun)
    {
        (Matters && mayHaveRun ? Doubt : null)?.Invoke();
        (Matters ? keep : null)?.Invoke();
    }
}
