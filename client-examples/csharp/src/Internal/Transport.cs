namespace Collide;

/// <summary>Carries one request at a time, and holds its response until the next.</summary>
internal abstract class Transport : IDisposable
{
    public const int LargestMessage = 1 << 30;

    // A buffer that an upload has grown past this is not kept for the ticks.
    private const int LargestIdleBuffer = 1 << 20;

    public abstract ReadOnlySpan<byte> Response { get; }

    public static Transport For(string address, TimeSpan timeout)
    {
        double seconds = timeout == Timeout.InfiniteTimeSpan ? double.PositiveInfinity : timeout.TotalSeconds;
        if (seconds <= 0)
        {
            throw new CollideException(Code.Invalid, "must be more than zero", nameof(WorldOptions.Timeout));
        }
        return address == "local:" ? new EngineTransport(seconds) : new SocketTransport(address, seconds);
    }

    public static bool IsGarbled(Exception cause) =>
        cause is InvalidDataException or InvalidProtocolBufferException or ArgumentException;

    public static CollideException Garbled(Exception cause) =>
        new(Code.Unavailable, "what came back is no reply of a collide server's; is this its HTTP port?", cause: cause);

    public virtual Task ConnectAsync(bool block) => Task.CompletedTask;

    /// <summary>Returns the room for a request of exactly that size.</summary>
    public abstract Span<byte> BeginRequest(int size);

    /// <summary>Gives null, or why the connection is lost. With <c>block</c> it is complete when it returns.</summary>
    public abstract Task<CollideException?> ExchangeAsync(double waitSeconds, bool block);

    /// <summary>Ends a wait, from any thread.</summary>
    public virtual void Interrupt() => Dispose();

    public abstract void Dispose();

    /// <summary>Does not keep the bytes.</summary>
    protected static void Fit(ref byte[] buffer, int size)
    {
        if (size > buffer.Length || buffer.Length > Math.Max(LargestIdleBuffer, 16L * size))
        {
            buffer = new byte[size + size / 2];
        }
    }
}
