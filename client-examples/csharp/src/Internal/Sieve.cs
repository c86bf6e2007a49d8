namespace Collide;

/// <summary>What the refusal of a put would take back.</summary>
internal enum Stake
{
    None,
    Changed,
    New,
}

/// <summary>
/// After a refused put, those that follow it are sent on their own until each has been judged. So an
/// upload fails the calls that were made with it once, however much of it is refused.
/// </summary>
internal sealed class Sieve(CollideException first, int window)
{
    private static readonly string[] RoomFlags = ["--max-bodies", "--max-world-bytes", "--max-memory-bytes"];

    private int _takenBack;

    /// <summary>The most puts for the next request. What follows a refusal is sent in vain.</summary>
    public int Window { get; private set; } = window;

    public void NoteSuccess(int count) => Window = 2 * count;

    /// <summary>If the world is full, takes every new body and shape out of the queue, and back.</summary>
    public void NoteRefusal(CollideException error, List<Entry> queue, List<Func<bool>> withdrawals)
    {
        Window = Math.Max(Window / 2, 1);
        _takenBack++;
        if (error.Code != Code.Limit || !RoomFlags.Any(error.Message.Contains))
        {
            return;
        }
        var doomed = queue.FindAll(entry => entry.Stake == Stake.New);
        queue.RemoveAll(entry => entry.Stake == Stake.New);
        _takenBack += doomed.Count;
        doomed.Reverse(); // so that a shape has few bodies left to look through
        CollideException unread = new(error.Code, error.Message);
        foreach (var entry in doomed)
        {
            entry.Refused(unread);
            entry.Abandoned(unread, mayHaveRun: false);
            entry.Release();
        }
        // Those that were taken might leave no room for a step. The rest waits for their removal.
        withdrawals.Reverse();
        int withdrawn = withdrawals.Count(withdraw => withdraw());
        withdrawals.Clear();
        (_takenBack, Window) = (_takenBack + withdrawn, withdrawn > 0 ? 0 : Window);
    }

    /// <summary>Returns the error for the calls.</summary>
    public CollideException Finish()
    {
        first.Postscript = _takenBack > 1 ? $"; {_takenBack} bodies or shapes were taken back" : "";
        return first;
    }
}
