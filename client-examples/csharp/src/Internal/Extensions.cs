namespace Collide;

internal static class Extensions
{
    /// <summary>Ends when either does, and does not throw.</summary>
    public static Task OrCancelled(this Task task, CancellationToken cancellation)
    {
        async Task Either()
        {
            var cancelled = new TaskCompletionSource<bool>(TaskCreationOptions.RunContinuationsAsynchronously);
            using var registration = cancellation.Register(() => cancelled.SetResult(true));
            await Task.WhenAny(task, cancelled.Task).ConfigureAwait(false);
        }

        return cancellation.CanBeCanceled ? Either() : task;
    }

    public static IEnumerable<uint[]> InRunsOf(this IEnumerable<uint> ids, int most)
    {
        uint[] all = [.. ids];
        for (int start = 0; start < all.Length; start += most)
        {
            yield return all[start..Math.Min(start + most, all.Length)];
        }
    }
}
