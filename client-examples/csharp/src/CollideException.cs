namespace Collide;

/// <summary>Why a call has no answer. A failure is never reported as a miss.</summary>
public sealed class CollideException : Exception
{
    internal CollideException(Code code, string message, string field = "", Exception? cause = null)
        : base(field == "" ? message : $"{field}: {message}", cause) => (Code, Field) = (code, field);

    internal CollideException(Error error)
        : this(error.Code, error.Message == "" ? error.Code.ToString() : error.Message, error.Field)
    {
        Reason = error.Reason;
        Index = error.EntryCase == Error.EntryOneofCase.Index ? error.Index : null;
    }

    /// <summary>The field at fault, and the cause.</summary>
    public override string Message => base.Message + Postscript;

    internal string Postscript { get; set; } = "";

    /// <summary>The protocol's code. A lost or unreachable server is <see cref="Code.Unavailable"/>.</summary>
    public Code Code { get; }

    /// <summary>The path to the value at fault, or empty.</summary>
    public string Field { get; }

    /// <summary>Whether the world has been taken over or dropped.</summary>
    public Reason Reason { get; }

    /// <summary>The position of the id, ray or eye at fault in its command's list.</summary>
    public uint? Index { get; }

    /// <summary>The body whose change was refused, and taken back.</summary>
    public uint? BodyId { get; internal set; }

    /// <summary>The shape whose change was refused, and taken back.</summary>
    public uint? ShapeId { get; internal set; }
}
