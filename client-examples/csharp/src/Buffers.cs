// Packed results as spans. A call fills its buffer when it is answered, in place of what that held,
// so a buffer that is used for every tick soon stops allocating.

namespace Collide;

/// <summary>Two bodies' ids.</summary>
/// <param name="A">As in a contact, or the body that moved.</param>
/// <param name="B">As in a contact, or the sensor that was crossed.</param>
public record struct IdPair(uint A, uint B);

/// <summary>What else is true of a contact.</summary>
[Flags]
public enum ContactBits : byte
{
    /// <summary>One of the bodies is a sensor.</summary>
    Sensor = 1,
    /// <summary>The last step that asked did not report it.</summary>
    Began = 2,
    /// <summary>They first met during the tick.</summary>
    Swept = 4,
    /// <summary>The push separates them, but may not be the shortest.</summary>
    Approximate = 8,
    /// <summary>In the past: one of the bodies has been removed since.</summary>
    Removed = 16,
}

/// <summary>How a move went.</summary>
[Flags]
public enum MoveBits : byte
{
    /// <summary>It hit a wall.</summary>
    HitWall = 1,
    /// <summary>It hit a ceiling.</summary>
    HitCeiling = 2,
    /// <summary>It is being crushed, and has not moved.</summary>
    Stuck = 4,
    /// <summary>There is no such body, and its entries are zeros.</summary>
    NoBody = 8,
    /// <summary>Its way out of what it started in may not be the shortest.</summary>
    Approximate = 16,
}

/// <summary>How a ray hit.</summary>
[Flags]
public enum HitBits : byte
{
    /// <summary>It started in the body.</summary>
    Inside = 1,
    /// <summary>In the past: the body has been removed since.</summary>
    Removed = 16,
}

/// <summary>How a target was seen.</summary>
[Flags]
public enum SightBits : byte
{
    /// <summary>It is not in sight, but within the margin.</summary>
    OnlyByMargin = 1,
    /// <summary>In the past: the target has been removed since.</summary>
    Removed = 16,
}

/// <summary>Contacts as parallel spans, to be used again for each tick.</summary>
public sealed class ContactBuffer
{
    private Column<uint> _a, _b;
    private Column<double> _pushX, _pushY;
    private Column<ContactBits> _flags;
    private Column<IdPair> _ended;

    /// <summary>Each contact's first body: the probe's, or the one that is not fixed, or the lower id.</summary>
    public ReadOnlySpan<uint> A => _a.Span;
    /// <summary>Its second body.</summary>
    public ReadOnlySpan<uint> B => _b.Span;
    /// <summary>The shortest move of the first body that ends the overlap. Empty with <c>PairsOnly</c>.</summary>
    public ReadOnlySpan<double> PushX => _pushX.Span;
    /// <inheritdoc cref="PushX"/>
    public ReadOnlySpan<double> PushY => _pushY.Span;
    /// <summary>What else is true of it.</summary>
    public ReadOnlySpan<ContactBits> Flags => _flags.Span;
    /// <summary>Of a step: the pairs that the last one reported, and this one did not.</summary>
    public ReadOnlySpan<IdPair> Ended => _ended.Span;
    /// <summary>The step's time, or the one that was used for a query about the past.</summary>
    public double Time { get; private set; }

    internal Decoder<ContactBuffer> FromContacts => _fromContacts ??= ReadContacts;
    internal Decoder<ContactBuffer> FromStepped => _fromStepped ??= ReadStepped;
    private Decoder<ContactBuffer>? _fromContacts, _fromStepped;

    private ContactBuffer ReadContacts(ReadOnlySpan<byte> contacts)
    {
        var packed = contacts.Field(Contacts.PackedFieldNumber);
        _a.Read(packed, PackedContacts.AFieldNumber);
        _b.Read(packed, PackedContacts.BFieldNumber);
        _pushX.Read(packed, PackedContacts.PushXFieldNumber);
        _pushY.Read(packed, PackedContacts.PushYFieldNumber);
        _flags.Read(packed, PackedContacts.FlagsFieldNumber);
        _ended.Clear();
        Time = contacts.Double(Contacts.TimeFieldNumber);
        return this;
    }

    private ContactBuffer ReadStepped(ReadOnlySpan<byte> stepped)
    {
        ReadContacts(stepped.Field(Stepped.ContactsFieldNumber));
        _ended.ReadPairs(stepped, Stepped.EndedFieldNumber);
        Time = stepped.Double(Stepped.TimeFieldNumber);
        return this;
    }
}

/// <summary>The ends of many moves as parallel spans, with an entry for each body that was named.</summary>
public sealed class MoveBuffer
{
    private Column<double> _x, _y, _velocityX, _velocityY;
    private Column<uint> _floor;
    private Column<MoveBits> _flags;
    private Column<IdPair> _sensors;

    /// <summary>The position reached.</summary>
    public ReadOnlySpan<double> X => _x.Span;
    /// <inheritdoc cref="X"/>
    public ReadOnlySpan<double> Y => _y.Span;
    /// <summary>The velocity, as the surfaces changed it.</summary>
    public ReadOnlySpan<double> VelocityX => _velocityX.Span;
    /// <inheritdoc cref="VelocityX"/>
    public ReadOnlySpan<double> VelocityY => _velocityY.Span;
    /// <summary>The body that it stands on, or 0. Give it as the next tick's <c>ride</c>.</summary>
    public ReadOnlySpan<uint> Floor => _floor.Span;
    /// <summary>How it went.</summary>
    public ReadOnlySpan<MoveBits> Flags => _flags.Span;
    /// <summary>Each mover with each sensor that it crossed.</summary>
    public ReadOnlySpan<IdPair> Sensors => _sensors.Span;
    /// <summary>The time that was used, for moves in the past.</summary>
    public double Time { get; private set; }

    internal Decoder<MoveBuffer> Decoder => _decoder ??= Read;
    private Decoder<MoveBuffer>? _decoder;

    private MoveBuffer Read(ReadOnlySpan<byte> moved)
    {
        _x.Read(moved, PackedMoved.XFieldNumber);
        _y.Read(moved, PackedMoved.YFieldNumber);
        _velocityX.Read(moved, PackedMoved.VelocityXFieldNumber);
        _velocityY.Read(moved, PackedMoved.VelocityYFieldNumber);
        _floor.Read(moved, PackedMoved.FloorFieldNumber);
        _flags.Read(moved, PackedMoved.FlagsFieldNumber);
        _sensors.ReadPairs(moved, PackedMoved.SensorsFieldNumber);
        Time = moved.Double(PackedMoved.TimeFieldNumber);
        return this;
    }
}

/// <summary>The nearest hits of many rays as parallel spans, with an entry for each ray.</summary>
public sealed class HitBuffer
{
    private Column<uint> _body, _part;
    private Column<double> _fraction, _normalX, _normalY;
    private Column<HitBits> _flags;

    /// <summary>The body that was hit, or 0 for a miss.</summary>
    public ReadOnlySpan<uint> Body => _body.Span;
    /// <summary>The index of its part.</summary>
    public ReadOnlySpan<uint> Part => _part.Span;
    /// <summary>How far along the ray, from 0 to 1.</summary>
    public ReadOnlySpan<double> Fraction => _fraction.Span;
    /// <summary>Out of the body. Zero for a miss, and for a start inside.</summary>
    public ReadOnlySpan<double> NormalX => _normalX.Span;
    /// <inheritdoc cref="NormalX"/>
    public ReadOnlySpan<double> NormalY => _normalY.Span;
    /// <summary>How it hit.</summary>
    public ReadOnlySpan<HitBits> Flags => _flags.Span;
    /// <summary>The time that was used, for a query about the past.</summary>
    public double Time { get; private set; }

    internal Decoder<HitBuffer> Decoder => _decoder ??= Read;
    private Decoder<HitBuffer>? _decoder;

    private HitBuffer Read(ReadOnlySpan<byte> hits)
    {
        _body.Read(hits, PackedHits.BodyFieldNumber);
        _part.Read(hits, PackedHits.PartFieldNumber);
        _fraction.Read(hits, PackedHits.FractionFieldNumber);
        _normalX.Read(hits, PackedHits.NormalXFieldNumber);
        _normalY.Read(hits, PackedHits.NormalYFieldNumber);
        _flags.Read(hits, PackedHits.FlagsFieldNumber);
        Time = hits.Double(PackedHits.TimeFieldNumber);
        return this;
    }
}

/// <summary>What many eyes see as parallel spans, by eye and then by target.</summary>
public sealed class SightBuffer
{
    private Column<uint> _eye, _target;
    private Column<double> _distance, _exposure;
    private Column<SightBits> _flags;

    /// <summary>The eye's index in the query.</summary>
    public ReadOnlySpan<uint> Eye => _eye.Span;
    /// <summary>The body that it sees.</summary>
    public ReadOnlySpan<uint> Target => _target.Span;
    /// <summary>To the target's nearest point, seen or not.</summary>
    public ReadOnlySpan<double> Distance => _distance.Span;
    /// <summary>How much of the target is seen, from 0 to 1. Empty unless it was asked for.</summary>
    public ReadOnlySpan<double> Exposure => _exposure.Span;
    /// <summary>How it was seen.</summary>
    public ReadOnlySpan<SightBits> Flags => _flags.Span;
    /// <summary>The time that was used, for a query about the past.</summary>
    public double Time { get; private set; }

    internal Decoder<SightBuffer> Decoder => _decoder ??= Read;
    private Decoder<SightBuffer>? _decoder;

    private SightBuffer Read(ReadOnlySpan<byte> seen)
    {
        _eye.Read(seen, Seen.EyeFieldNumber);
        _target.Read(seen, Seen.TargetFieldNumber);
        _distance.Read(seen, Seen.DistanceFieldNumber);
        _exposure.Read(seen, Seen.ExposureFieldNumber);
        _flags.Read(seen, Seen.FlagsFieldNumber);
        Time = seen.Double(Seen.TimeFieldNumber);
        return this;
    }
}
