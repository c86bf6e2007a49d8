using System.Diagnostics;

namespace Collide;

/// <summary>What the mirror can do with the world that an Open finds.</summary>
internal record struct Terms(bool IsCopy, bool CanResume, bool CanRepair);

internal enum Outcome
{
    /// <summary>The world is empty, or a fresh copy. For a reader, it is another than before.</summary>
    Reset,
    Resumed,
    /// <summary>Resumed, and some of the commands that had no answer have run.</summary>
    ResumedAhead,
}

/// <summary>Opens a world, and opens it again for as long as no other writer has had it.</summary>
internal sealed class Lease(string address, WorldOptions options)
{
    private static readonly TimeSpan FirstPause = TimeSpan.FromMilliseconds(20), LongestPause = TimeSpan.FromMilliseconds(500);

    private ulong _lease;
    private bool _hasOpened;
    private bool _isUnready; // the lease is of a world that has yet to be emptied or copied

    public bool IsReader => options.ReadOnly;

    /// <summary>The world's revision, by the answers that have come.</summary>
    public ulong Revision { get; set; }

    // Of the last Open that succeeded.
    public Outcome Outcome { get; private set; }
    public WorldInfo World { get; private set; } = new();
    public long MaxRequestBytes { get; private set; }
    public long MaxCommands { get; private set; }

    public async Task<Transport> ReopenAsync(Terms terms, CancellationToken cancellation)
    {
        var elapsed = Stopwatch.StartNew();
        var random = new Random(Guid.NewGuid().GetHashCode());
        for (var pause = FirstPause; ; pause = pause * 2 < LongestPause ? pause * 2 : LongestPause)
        {
            try
            {
                return await OpenAsync(terms, block: false, cancellation).ConfigureAwait(false);
            }
            // A reader's world, or the source of a copy, is missing until its writer has uploaded it again.
            catch (CollideException error) when (error.Code is Code.Unavailable or Code.Timeout or Code.NotFound
                && (elapsed.Elapsed < options.Patience || options.Patience == Timeout.InfiniteTimeSpan))
            {
                // At random, so that a server that comes back is not met by all its clients at once.
                await Task.Delay(pause * (0.5 + random.NextDouble() / 2), cancellation).ConfigureAwait(false);
            }
        }
    }

    public async Task<Transport> OpenAsync(Terms terms, bool block, CancellationToken cancellation)
    {
        cancellation.ThrowIfCancellationRequested();
        var transport = Transport.For(address, options.Timeout);
        try
        {
            using (cancellation.Register(transport.Interrupt))
            {
                await transport.ConnectAsync(block).ConfigureAwait(false);
                await HandshakeAsync(transport, terms, block).ConfigureAwait(false);
            }
            cancellation.ThrowIfCancellationRequested();
            return transport;
        }
        catch
        {
            transport.Dispose();
            cancellation.ThrowIfCancellationRequested();
            throw;
        }
    }

    private async Task HandshakeAsync(Transport transport, Terms terms, bool block)
    {
        var info = await CallAsync(transport, block, OpenCommand(terms)).ConfigureAwait(false);
        if (IsReader)
        {
            if (_hasOpened && info.World.Frames == 0 && info.World.Name != "")
            {
                // Until then the world is empty, and every query would miss.
                throw new CollideException(Code.Unavailable, $"the writer of \"{options.Name}\" has yet to record a frame");
            }
            Outcome = info.World.Epoch == World.Epoch ? Outcome.Resumed : Outcome.Reset;
        }
        else if (info.Resumed && !_isUnready && terms.CanResume && (terms.CanRepair || info.World.Revision == Revision))
        {
            Outcome = info.World.Revision == Revision ? Outcome.Resumed : Outcome.ResumedAhead;
        }
        else
        {
            (_lease, _isUnready) = (info.Lease, true);
            if (!info.Created && info.World.Name != "")
            {
                Command[] afresh = terms.IsCopy
                    ? [new() { Drop = new() }, OpenCommand(terms)]
                    : [new() { Clear = new() }, new() { Describe = new() }];
                info = await CallAsync(transport, block, afresh).ConfigureAwait(false);
                _lease = terms.IsCopy ? info.Lease : _lease;
            }
            (Outcome, _isUnready) = (Outcome.Reset, false);
        }
        long Limit(string name) => (long)info.Limits.Where(limit => limit.Name == name)
            .Select(limit => limit.Value).Append<ulong>(Transport.LargestMessage).Min();
        (MaxRequestBytes, MaxCommands) = (Limit("max-request-bytes"), Limit("max-commands"));
        (World, Revision, _hasOpened) = (info.World, info.World.Revision, true);
    }

    private Command OpenCommand(Terms terms) => new()
    {
        Open = new()
        {
            World = options.Name ?? "",
            Token = options.Token ?? "",
            ReadOnly = options.ReadOnly,
            TakeOver = options.TakeOver && _lease == 0,
            CopyOf = terms.IsCopy ? options.CopyOf : "",
            Lease = _lease,
        },
    };

    /// <summary>The last command gives an Info.</summary>
    private static async Task<Info> CallAsync(Transport transport, bool block, params Command[] commands)
    {
        var request = new Request { Commands = { commands } };
        request.WriteTo(transport.BeginRequest(request.CalculateSize()));
        if (await transport.ExchangeAsync(0, block).ConfigureAwait(false) is { } failure)
        {
            throw failure;
        }
        try
        {
            var response = Response.Parser.ParseFrom(transport.Response);
            var error = response.Error ?? response.Results.FirstOrDefault(result => result.Error is not null)?.Error;
            return error is not null ? throw new CollideException(error)
                : response.Results.LastOrDefault()?.Info is { World: not null } info ? info
                : throw new InvalidDataException();
        }
        catch (Exception cause) when (Transport.IsGarbled(cause))
        {
            throw Transport.Garbled(cause);
        }
    }
}
