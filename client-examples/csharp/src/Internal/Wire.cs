// Just enough of protobuf's wire format to pass arrays between spans and the envelope. The generated
// classes would allocate for each tick what this only copies.
using System.Buffers.Binary;
using System.Runtime.InteropServices;

namespace Collide;

internal delegate T Decoder<out T>(ReadOnlySpan<byte> message);

internal static class Decode<T> where T : IMessage, new()
{
    public static readonly Decoder<T> Message = static bytes =>
    {
        var message = new T();
        message.MergeFrom(bytes);
        return message;
    };
}

/// <summary>Walks the fields of a message. It throws InvalidDataException if they are none.</summary>
internal ref struct FieldReader(ReadOnlySpan<byte> message)
{
    private ReadOnlySpan<byte> _rest = message;

    public int Number { get; private set; }

    /// <summary>Without its tag and length.</summary>
    public ReadOnlySpan<byte> Value { get; private set; }

    public bool Next()
    {
        if (_rest.IsEmpty)
        {
            return false;
        }
        ulong tag = TakeVarint();
        ulong size = (WireFormat.WireType)(tag & 7) switch
        {
            WireFormat.WireType.Varint => (ulong)Wire.ReadVarint(_rest, out _),
            WireFormat.WireType.Fixed64 => 8,
            WireFormat.WireType.LengthDelimited => TakeVarint(),
            WireFormat.WireType.Fixed32 => 4,
            _ => ulong.MaxValue,
        };
        if (size > (ulong)_rest.Length)
        {
            throw new InvalidDataException();
        }
        Number = (int)(tag >> 3);
        Value = _rest[..(int)size];
        _rest = _rest[(int)size..];
        return true;
    }

    public bool Next(int number)
    {
        while (Next())
        {
            if (Number == number)
            {
                return true;
            }
        }
        return false;
    }

    private ulong TakeVarint()
    {
        int size = Wire.ReadVarint(_rest, out ulong value);
        _rest = size > 0 ? _rest[size..] : throw new InvalidDataException();
        return value;
    }
}

internal static class Wire
{
    /// <summary>Returns its size, or 0 if it does not end within the bytes.</summary>
    public static int ReadVarint(ReadOnlySpan<byte> bytes, out ulong value)
    {
        value = 0;
        for (int i = 0; i < bytes.Length; i++)
        {
            value |= i < 10 ? (ulong)(bytes[i] & 0x7f) << (7 * i) : throw new InvalidDataException();
            if (bytes[i] < 0x80)
            {
                return i + 1;
            }
        }
        return 0;
    }

    /// <summary>Returns the room that is left after it.</summary>
    public static Span<byte> WriteVarint(this Span<byte> room, uint value)
    {
        int size = 0;
        for (; value >= 0x80; value >>= 7)
        {
            room[size++] = (byte)(value | 0x80);
        }
        room[size] = (byte)value;
        return room[(size + 1)..];
    }

    /// <summary>Writes what comes before a field of that many bytes. Returns the room that is left.</summary>
    public static Span<byte> WriteHeader(this Span<byte> room, int field, int size) =>
        room.WriteVarint(WireFormat.MakeTag(field, WireFormat.WireType.LengthDelimited)).WriteVarint((uint)size);

    public static int SizeWithHeader(int field, int size) =>
        CodedOutputStream.ComputeTagSize(field) + CodedOutputStream.ComputeLengthSize(size) + size;

    /// <summary>Empty if it is absent. The server writes a packed array in one piece.</summary>
    public static ReadOnlySpan<byte> Field(this ReadOnlySpan<byte> message, int number)
    {
        var fields = new FieldReader(message);
        return fields.Next(number) ? fields.Value : default;
    }

    public static double Double(this ReadOnlySpan<byte> message, int number) =>
        message.Field(number) is { IsEmpty: false } bytes ? bytes.DoubleAt(0) : 0;

    public static double DoubleAt(this ReadOnlySpan<byte> array, int index) =>
        BitConverter.Int64BitsToDouble(BinaryPrimitives.ReadInt64LittleEndian(array[(8 * index)..]));

    public static uint UInt32(this ReadOnlySpan<byte> message, int number)
    {
        ReadVarint(message.Field(number), out ulong value);
        return (uint)value;
    }

    /// <summary>Reads the two ids that begin each message of a repeated field: a BodyPair, or a Contact.</summary>
    public static void ReadPairs(this ref Column<IdPair> pairs, ReadOnlySpan<byte> message, int number)
    {
        pairs.Clear();
        for (var fields = new FieldReader(message); fields.Next(number);)
        {
            pairs.Add(new(fields.Value.UInt32(BodyPair.AFieldNumber), fields.Value.UInt32(BodyPair.BFieldNumber)));
        }
    }
}

/// <summary>A list that gives spans, and keeps its room. Packed arrays are copied as they are, so this needs little-endian.</summary>
internal struct Column<T> where T : unmanaged
{
    private T[]? _items;
    private int _count;

    public readonly ReadOnlySpan<T> Span => _items.AsSpan(0, _count);

    public void Clear() => _count = 0;

    public void Add(T item)
    {
        Resize(_count + 1);
        _items![_count - 1] = item;
    }

    public void Read(ReadOnlySpan<byte> message, int number)
    {
        var bytes = message.Field(number);
        Resize(MemoryMarshal.Cast<byte, T>(bytes).Length);
        bytes.CopyTo(MemoryMarshal.AsBytes(_items.AsSpan()));
    }

    private void Resize(int count)
    {
        if (count > (_items?.Length ?? 0))
        {
            Array.Resize(ref _items, count + count / 2);
        }
        _count = count;
    }
}
