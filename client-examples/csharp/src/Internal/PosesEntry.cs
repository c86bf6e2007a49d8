namespace Collide;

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
            (ids[i], (x[i], y[i], angle[i])) = (body.Id, body.Placement);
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
