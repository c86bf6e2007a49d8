using System.Diagnostics;

namespace Collide;

/// <summary>What the mirror can do with the world that an Open finds.</summary>
internal record struct Terms(bool IsCopy, bool CanResume, HashSet<uint> Irreparable);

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

    /// <summary>Whether the world outlives a connection.</summary>
    public bool CanReopen => !string.IsNullOrEmpty(options.Name) && address != "local:";

    public string Token { get; set; } = options.Token ?? "";

    /// <summary>The world's revision, by the answers that have come.</summary>
    public ulong Revision { get; set; }

    /// <summary>Of the last answered step: the time of its frame, and the revision that it left.</summary>
    public (double Time, ulong Revision)? LastStep { get; set; }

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
        bool canResume = info.Resumed && !_isUnready && terms.CanResume;
        bool restores = canResume && terms.Irreparable.Count > 0 && info.World.Revision != Revision;
        if (restores)
        {
            _isUnready = true; // should this be cut off too
            canResume = restores = await RestoreAsync(transport, terms, LimitOf(info, "max-request-bytes"), block).ConfigureAwait(false);
            _isUnready = !canResume;
        }
        if (IsReader)
        {
            if (_hasOpened && info.World.Frames == 0 && info.World.Name != "")
            {
                // Until then the world is empty, and every query would miss.
                throw new CollideException(Code.Unavailable, $"the writer of \"{options.Name}\" has yet to record a frame");
            }
            Outcome = info.World.Epoch == World.Epoch ? Outcome.Resumed : Outcome.Reset;
        }
        else if (canResume)
        {
            Outcome = info.World.Revision == Revision ? Outcome.Resumed : Outcome.ResumedAhead;
        }
        else
        {
            (_lease, _isUnready, LastStep) = (info.Lease, true, null);
            if (!info.Created && info.World.Name != "")
            {
                // An expired token could not make a copy anew, and fails as a reader before anything is dropped.
                Command read = new() { Open = new() { World = info.World.Name, ReadOnly = true } };
                Command[] afresh = terms.IsCopy
                    ? [read, OpenCommand(terms), new() { Drop = new() }, OpenCommand(terms)]
                    : [new() { Clear = new() }, new() { Describe = new() }];
                info = await CallAsync(transport, block, afresh).ConfigureAwait(false);
                _lease = terms.IsCopy ? info.Lease : _lease;
            }
            (Outcome, _isUnready) = (Outcome.Reset, false);
        }
        (MaxRequestBytes, MaxCommands) = (LimitOf(info, "max-request-bytes"), LimitOf(info, "max-commands"));
        (World, Revision, _hasOpened) = (info.World, info.World.Revision + (restores ? 1u : 0), true);
    }

    private static long LimitOf(Info info, string name) => (long)info.Limits.Where(limit => limit.Name == name)
        .Select(limit => limit.Value).Append<ulong>(Transport.LargestMessage).Min();

    /// <summary>Puts bodies back as the last answered step left them, unless more was answered since.</summary>
    /// <returns>Whether it could.</returns>
    private async Task<bool> RestoreAsync(Transport transport, Terms terms, long mostBytes, bool block)
    {
        if (!terms.IsCopy || LastStep is not { } step || step.Revision != Revision)
        {
            return false;
        }
        Command get = new() { GetBodies = new() { Ids = { terms.Irreparable }, At = new() { Time = step.Time } } };
        var found = await RunAsync(transport, block, get).ConfigureAwait(false);
        if (found.Results.FirstOrDefault()?.Bodies is not { } bodies)
        {
            return false;
        }
        Command put = new() { PutBodies = new() { Bodies = { bodies.Bodies_ } } };
        return new Request { Commands = { put } }.CalculateSize() <= mostBytes
            && (await RunAsync(transport, block, put).ConfigureAwait(false)).Results.FirstOrDefault() is { Error: null };
    }

    private Command OpenCommand(Terms terms) => new()
    {
        Open = new()
        {
            World = options.Name ?? "",
            Token = Token,
            ReadOnly = options.ReadOnly,
            TakeOver = options.TakeOver && _lease == 0,
            CopyOf = terms.IsCopy ? options.CopyOf : "",
            Lease = _lease,
        },
    };

    /// <summary>The last command gives an Info.</summary>
    private static async Task<Info> CallAsync(Transport transport, bool block, params Command[] commands)
    {
        var response = await RunAsync(transport, block, commands).ConfigureAwait(false);
        var error = response.Error ?? response.Results.FirstOrDefault(result => result.Error is not null)?.Error;
        return error is not null ? throw new CollideException(error)
            : response.Results.LastOrDefault()?.Info is { World: not null } info ? info
            : throw Transport.Garbled(new InvalidDataException());
    }

    private static async Task<Response> RunAsync(Transport transport, bool block, params Command[] commands)
    {
        var request = new Request { Commands = { commands } };
        request.WriteTo(transport.BeginRequest(request.CalculateSize()));
        if (await transport.ExchangeAsync(0, block).ConfigureAwait(false) is { } failure)
        {
            throw failure;
        }
        try
        {
            return Response.Parser.ParseFrom(transport.Response);
        }
        catch (Exception cause) when (Transport.IsGarbled(cause))
        {
            throw Transport.Garbled(cause);
        }
    }
}
