namespace Collide;

/// <summary>
/// Takes a world's queue to the server. One request is in flight at a time: a second could not be called
/// back if a change in the first were refused, and its queries would see a world that lacks that change.
/// </summary>
/// <remarks>
/// Whatever has to wait for the network is a job, which touches nothing of the world. Its outcome is
/// taken by the next Advance, so blocking, awaiting and polling differ only in how they wait for it.
/// </remarks>
internal sealed class Channel(Lease lease, Mirror mirror, Action onReset) : IDisposable
{
    private readonly List<Entry> _queue = [];
    private readonly List<Func<bool>> _withdrawals = []; // of what is new and has been taken since the last call
    // To make a removal twice would respawn its body twice. Each ran if its revision was reached.
    private readonly List<(Entry Entry, ulong Revision)> _lostRemovals = [];
    private readonly CancellationTokenSource _closing = new();
    private Transport? _transport;
    private Task<CollideException?>? _job;
    private int _sent; // how many at the head of the queue the job has taken
    private Reconnection? _reconnection;
    private CollideException? _end; // why no call can succeed any more
    private Sieve? _sieve;
    private bool _isUploading, _isResetUntold, _hasNewToken, _isDroppingAgain;

    private Timeline Timeline => mirror.Timeline;

    public async Task ConnectAsync(bool block, CancellationToken cancellation)
    {
        var terms = new Terms(mirror.IsCopy, CanResume: false, Irreparable: []);
        _transport = await lease.OpenAsync(terms, block, cancellation).ConfigureAwait(false);
        mirror.MaxRequestBytes = lease.MaxRequestBytes;
    }

    public void Dispose()
    {
        lock (mirror)
        {
            End(new CollideException(Code.Unavailable, "the world has been closed"));
        }
    }

    public void SetToken(string token)
    {
        lock (mirror)
        {
            (lease.Token, _hasNewToken) = (token, lease.CanReopen);
        }
    }

    public TReply Add<TReply>(Entry entry, TReply reply) where TReply : Reply
    {
        entry.Reply = reply;
        Add(entry);
        return reply;
    }

    /// <summary>Queues an entry behind what has changed so far.</summary>
    public void Add(Entry entry)
    {
        lock (mirror)
        {
            if (_end is not null)
            {
                entry.Abandoned(_end, mayHaveRun: false);
                entry.Release();
                return;
            }
            // Between round trips, so that no call is cut off.
            if (_hasNewToken && _queue.Count == 0)
            {
                _transport?.Dispose();
                (_transport, _hasNewToken) = (null, false);
            }
            if (_transport is null && _reconnection is null)
            {
                _reconnection = new(new(mirror.IsCopy, CanResume: !_isUploading, mirror.Irreparable));
                mirror.DrainForReconnect(_queue, _reconnection.Repair, _reconnection.Upload);
                _reconnection.Changes = _queue.Count;
            }
            mirror.Drain(_queue);
            _queue.Add(entry);
        }
    }

    /// <summary>Goes on until a reply is completed, or with none all are. Returns null then, or sooner a job to wait for.</summary>
    public Task? Advance(Reply? until, bool block)
    {
        Task? busy;
        bool wasReset;
        lock (mirror)
        {
            while (_queue.Count > 0 && until is not { IsCompleted: true })
            {
                _job ??= _transport is null ? ReconnectAsync(_reconnection!) : Send(_transport, block);
                if (_job is { IsCompleted: false })
                {
                    break;
                }
                Finish();
            }
            busy = until is { IsCompleted: true } ? null : _job;
            (wasReset, _isResetUntold) = (_isResetUntold, false);
        }
        if (wasReset)
        {
            onReset();
        }
        return busy;
    }

    /// <summary>Sends as many entries as fit in a request. Returns null if there was nothing to send.</summary>
    private Task<CollideException?>? Send(Transport transport, bool block)
    {
        if (_sieve is not null && (_sieve.Window == 0 || _queue[0].Stake == Stake.None))
        {
            Abandon(_sieve.Finish(), sparesDrop: true);
            return null;
        }
        var clock = Timeline.Clock;
        long size = 0;
        double wait = 0;
        for (int commands = 0; _sent < _queue.Count; _sent++)
        {
            var entry = _queue[_sent];
            if (_sieve is not null && (_sent == _sieve.Window || entry.Stake == Stake.None))
            {
                break;
            }
            entry.Prepare(ref clock);
            commands += entry.Field == 0 ? 0 : 1;
            if (size + entry.Size > lease.MaxRequestBytes || commands > lease.MaxCommands)
            {
                break;
            }
            size += entry.Size;
            wait += entry.WaitSeconds;
        }
        if (size == 0)
        {
            AnswerHere();
            return null;
        }
        var room = transport.BeginRequest((int)size);
        for (int i = 0; i < _sent; i++)
        {
            room = _queue[i].WriteTo(room);
        }
        return transport.ExchangeAsync(wait, block);
    }

    /// <summary>The queue begins with places, which are no commands, or with a command that fits no request.</summary>
    private void AnswerHere()
    {
        if (_sent > 0)
        {
            Deliver([]);
            return;
        }
        var entry = _queue[0];
        bool isPut = entry.Stake != Stake.None;
        var rest = Fail(entry, new(Code.Limit, $"a command of {entry.Size} bytes is past the server's --max-request-bytes"));
        _queue.RemoveAt(0);
        entry.Release();
        if (isPut)
        {
            Sift(rest!);
        }
        else if (rest is not null)
        {
            Abandon(rest, sparesDrop: true);
        }
    }

    private void Sift(CollideException refusal) =>
        (_sieve ??= new(refusal, 2 * _queue.Count)).NoteRefusal(refusal, _queue, _withdrawals);

    private void Finish()
    {
        var job = _job;
        _job = null;
        if (job is null)
        {
            return;
        }
        if (job.GetAwaiter().GetResult() is { } error)
        {
            Disconnect(error);
        }
        else if (_transport is null)
        {
            Resume(_reconnection!);
        }
        else
        {
            Deliver(_transport.Response);
        }
    }

    private void Deliver(ReadOnlySpan<byte> response)
    {
        int done = 0;
        bool isDropped = false, isPut = false, isDismissed = false;
        CollideException? failure = null;
        try
        {
            // A request that is refused as a whole has not run.
            var refusal = response.Field(Response.ErrorFieldNumber);
            failure = refusal.IsEmpty ? null : new(Error.Parser.ParseFrom(refusal));
            isDismissed = failure is { Code: Code.Denied }; // and the server hangs up
            var results = new FieldReader(response);
            for (; failure is null && done < _sent; done++)
            {
                var entry = _queue[done];
                if (entry.Field != 0 && !results.Next(Response.ResultsFieldNumber))
                {
                    throw new InvalidDataException();
                }
                var result = new FieldReader(entry.Field == 0 ? [] : results.Value);
                bool hasFailed = result.Next() && result.Number == Result.ErrorFieldNumber;
                isPut = hasFailed && entry.Stake != Stake.None;
                failure = hasFailed ? Fail(entry, new(Error.Parser.ParseFrom(result.Value))) : Succeed(entry, result.Value);
                isDropped |= entry.Field == Command.DropFieldNumber && entry.Reply!.Error is null;
                entry.Release();
            }
        }
        catch (Exception cause) when (Transport.IsGarbled(cause))
        {
            _queue.RemoveRange(0, done);
            _sent -= done;
            Disconnect(Transport.Garbled(cause));
            return;
        }
        _queue.RemoveRange(0, done);
        _sent = 0;
        if (isDropped)
        {
            End(new CollideException(Code.NotFound, "the world has been dropped"));
        }
        else if (failure is { Reason: not Reason.Unspecified } or { Code: Code.Unavailable } || isDismissed)
        {
            Disconnect(failure!);
        }
        else if (failure is null)
        {
            _sieve?.NoteSuccess(done);
        }
        else if (isPut && IsRefusal(failure))
        {
            Sift(failure);
        }
        else
        {
            Abandon(failure, sparesDrop: done > 0);
        }
    }

    private CollideException? Succeed(Entry entry, ReadOnlySpan<byte> answer)
    {
        lease.Revision += entry.IsCounted ? 1u : 0;
        if (entry.Field == Command.StepFieldNumber)
        {
            lease.LastStep = (answer.Double(Stepped.TimeFieldNumber), lease.Revision);
        }
        if (entry.Reply is not null)
        {
            _withdrawals.Clear();
        }
        else if (entry is ChangeEntry { Stake: Stake.New, Withdraw: { } withdraw })
        {
            _withdrawals.Add(withdraw);
        }
        if (entry.Rewinds)
        {
            Timeline.Rewind();
        }
        try
        {
            entry.Answered(answer);
        }
        catch (CollideException error)
        {
            entry.Reply!.Fail(error); // a scene, one of whose calls has failed
        }
        return null;
    }

    /// <summary>Whether sending the same change again would only repeat it.</summary>
    private static bool IsRefusal(CollideException error) =>
        error.Code is Code.Invalid or Code.NotFound or Code.Limit or Code.Conflict or Code.Unsupported;

    /// <summary>Returns the error for the entries after it, if they fail with it.</summary>
    private static CollideException? Fail(Entry entry, CollideException error)
    {
        bool isEviction = error.Reason != Reason.Unspecified;
        if (!isEviction && IsRefusal(error))
        {
            entry.Refused(error);
        }
        entry.Abandoned(error, mayHaveRun: false);
        if (isEviction || (entry.IsChange && entry.Reply is null))
        {
            return error;
        }
        return entry.IsChange ? new(Code.Skipped, $"an earlier call failed: {error.Message}", cause: error) : null;
    }

    /// <summary>Fails every call that is queued. The changes among them are dirty again.</summary>
    private void Abandon(CollideException error, bool sparesDrop)
    {
        (error, _sieve) = (_sieve?.Finish() ?? error, null);
        // A world can be dropped whatever became of its changes.
        var drop = sparesDrop ? _queue.Find(entry => entry.Field == Command.DropFieldNumber) : null;
        _withdrawals.Clear();
        ulong revision = lease.Revision;
        for (int i = 0; i < _queue.Count; i++)
        {
            revision += _queue[i].IsCounted ? 1u : 0;
            if (i < _sent && _queue[i] is ChangeEntry { Field: Command.RemoveBodiesFieldNumber })
            {
                _lostRemovals.Add((_queue[i], revision));
            }
            else if (_queue[i] != drop)
            {
                if (i < _sent && _queue[i].Rewinds)
                {
                    Timeline.Rewind();
                }
                _queue[i].Abandoned(error, mayHaveRun: i < _sent);
                _queue[i].Release();
            }
        }
        _queue.RemoveAll(entry => entry != drop);
        (_sent, _reconnection) = (0, null);
    }

    private void Disconnect(CollideException error)
    {
        bool wasCut = _transport is not null && error.Code == Code.Unavailable;
        _transport?.Dispose();
        (_transport, _job) = (null, null);
        // A reader's next call looks for a new world of that name.
        _end ??= error.Reason != Reason.Unspecified && !lease.IsReader ? error : null;
        // A drop that is cut off is made once more.
        Abandon(error, sparesDrop: wasCut && _end is null && !_isDroppingAgain);
        if (_queue.Count > 0)
        {
            (_reconnection, _isDroppingAgain) = (new(new(IsCopy: false, CanResume: true, Irreparable: [])), true);
        }
    }

    private void End(CollideException reason)
    {
        _end ??= reason;
        _closing.Cancel();
        _reconnection?.Transport?.Dispose();
        Disconnect(reason);
    }

    private async Task<CollideException?> ReconnectAsync(Reconnection reconnection)
    {
        try
        {
            var transport = await lease.ReopenAsync(reconnection.Terms, _closing.Token).ConfigureAwait(false);
            lock (mirror)
            {
                reconnection.Transport = transport;
                (_end is null ? null : transport)?.Dispose();
            }
            return null;
        }
        catch (CollideException error)
        {
            return error;
        }
        catch (OperationCanceledException)
        {
            return _end;
        }
    }

    private void Resume(Reconnection reconnection)
    {
        (_transport, _reconnection) = (reconnection.Transport, null);
        mirror.MaxRequestBytes = lease.MaxRequestBytes;
        mirror.Reconnected();
        if (lease.Outcome == Outcome.Reset)
        {
            _isResetUntold = !_isUploading && !_isDroppingAgain;
            _isUploading = !lease.IsReader;
            Timeline.Reset();
            // If a refusal ends the upload, the rest of it is dirty like any other change.
            var end = new ChangeEntry(null, 0, null,
                keep: () => _isUploading &= _transport is null,
                accept: () => _isUploading = false);
            _queue.RemoveRange(0, reconnection.Changes);
            _queue.InsertRange(0, reconnection.Upload.Append(end));
            _lostRemovals.Clear();
            return;
        }
        Timeline.Resume(lease.World);
        if (lease.Outcome == Outcome.ResumedAhead)
        {
            _queue.InsertRange(reconnection.Changes, reconnection.Repair);
        }
        foreach (var (removal, revision) in _lostRemovals)
        {
            if (revision <= lease.World.Revision)
            {
                removal.Answered([]);
            }
            else
            {
                _queue.Insert(0, removal);
            }
        }
        _lostRemovals.Clear();
    }

    /// <summary>The ways to bring a server up to the first call that was made with no connection.</summary>
    private sealed class Reconnection(Terms terms)
    {
        public Terms Terms => terms;

        /// <summary>How many at the head of the queue are the changes for a resumed world.</summary>
        public int Changes { get; set; }

        public List<Entry> Repair { get; } = [];

        public List<Entry> Upload { get; } = [];

        public Transport? Transport { get; set; }
    }
}
