using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

namespace Collide;

/// <summary>
/// A call that has been queued. Awaiting it, or waiting for it, sends all that is queued in one round
/// trip. A loop that can do neither calls <see cref="World.Poll"/>, and looks at <see cref="IsCompleted"/>.
/// </summary>
public class Reply
{
    private readonly Channel _channel;
    private volatile bool _isCompleted;

    internal Reply(Channel channel) => _channel = channel;

    /// <summary>Whether it has been answered, or has failed. This sends nothing.</summary>
    public bool IsCompleted => _isCompleted;

    /// <summary>Why it failed, if it has. This sends nothing, and does not throw.</summary>
    public CollideException? Error { get; private set; }

    /// <summary>Blocks until it is answered.</summary>
    /// <exception cref="CollideException">It failed.</exception>
    public void Wait()
    {
        while (!IsCompleted && _channel.Advance(this, block: true) is { } busy)
        {
            busy.Wait();
        }
        if (Error is not null)
        {
            ExceptionDispatchInfo.Throw(Error);
        }
    }

    /// <summary>Waits until it is answered, as <c>await</c> does.</summary>
    /// <param name="cancellation">Ends only the wait. The call stays queued or under way, and may be awaited again.</param>
    /// <exception cref="CollideException">It failed.</exception>
    public async ValueTask WaitAsync(CancellationToken cancellation = default)
    {
        cancellation.ThrowIfCancellationRequested();
        while (!IsCompleted && _channel.Advance(this, block: false) is { } busy)
        {
            // In the caller's context, so that bodies move and events are raised on the game's thread.
            await busy.OrCancelled(cancellation);
            cancellation.ThrowIfCancellationRequested();
        }
        Wait();
    }

    /// <summary>Makes it awaitable.</summary>
    public TaskAwaiter GetAwaiter() => WaitAsync().AsTask().GetAwaiter();

    internal virtual void Complete(ReadOnlySpan<byte> answer) => _isCompleted = true;

    internal void Fail(CollideException error)
    {
        Error = error;
        _isCompleted = true;
    }
}

/// <summary>A call that has been queued, and its result.</summary>
public sealed class Reply<T> : Reply
{
    private readonly Decoder<T> _decode;
    private T _result = default!;

    internal Reply(Channel channel, Decoder<T> decode) : base(channel) => _decode = decode;

    /// <summary>The answer. This blocks unless the call is completed.</summary>
    /// <exception cref="CollideException">It failed.</exception>
    public T Result
    {
        get
        {
            Wait();
            return _result;
        }
    }

    /// <inheritdoc cref="Reply.WaitAsync"/>
    public new async ValueTask<T> WaitAsync(CancellationToken cancellation = default)
    {
        await base.WaitAsync(cancellation);
        return _result;
    }

    /// <inheritdoc cref="Reply.GetAwaiter"/>
    public new TaskAwaiter<T> GetAwaiter() => WaitAsync().AsTask().GetAwaiter();

    internal override void Complete(ReadOnlySpan<byte> answer)
    {
        _result = _decode(answer);
        base.Complete(answer);
    }
}
