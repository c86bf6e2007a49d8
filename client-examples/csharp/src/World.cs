namespace Collide;

/// <summary>
/// A world on a server, or in this process. Changes are made here at once, and travel with the next
/// call. Calls are queued, and act in the order in which they were made. All that are queued go in one
/// round trip when a <see cref="Reply"/> is awaited or waited for, or at <see cref="Poll"/>.
/// </summary>
/// <remarks>
/// When the connection is lost, the calls that have no answer fail with <see cref="Code.Unavailable"/>,
/// and the next one connects again. Any thread may use a world. Messages that are passed in are copied,
/// so they may be changed and used again at once.
/// </remarks>
public sealed partial class World : IDisposable
{
    private readonly Mirror _mirror; // also the lock over all of a world's state
    private readonly Channel _channel;
    private readonly bool _isReadOnly;

    private World(string? address, WorldOptions options)
    {
        address ??= Environment.GetEnvironmentVariable("COLLIDE_SERVER") is { Length: > 0 } set ? set : "127.0.0.1:7420";
        _isReadOnly = options.ReadOnly;
        _mirror = new Mirror(isCopy: !string.IsNullOrEmpty(options.CopyOf));
        _channel = new Channel(new Lease(address, options), _mirror, () => Reset?.Invoke(this, EventArgs.Empty));
    }

    /// <summary>
    /// The world could not be resumed after a lost connection. It is uploaded again, but its history is
    /// gone, and every contact begins anew. Raised within a wait or a <see cref="Poll"/>.
    /// </summary>
    public event EventHandler? Reset;

    /// <summary>A list of the bodies that have been put through this object.</summary>
    public IReadOnlyList<WorldBody> Bodies
    {
        get
        {
            lock (_mirror)
            {
                return _mirror.Bodies.Values.Where(body => body.IsHeld).ToArray();
            }
        }
    }

    private Mirror Writable =>
        _isReadOnly ? throw new CollideException(Code.Denied, "this world was opened with ReadOnly") : _mirror;

    /// <summary>The body with this id. In a copy, that may be one that came with it, and then the server judges the id.</summary>
    /// <exception cref="CollideException">There is none.</exception>
    public WorldBody this[uint id]
    {
        get
        {
            lock (_mirror)
            {
                var body = Writable.Get(id);
                body.WasHandedOut = true;
                return body;
            }
        }
    }

    /// <summary>Connects, and opens a world. If there is no server, it fails at once.</summary>
    /// <param name="address">
    /// <c>local:</c>, <c>HOST:PORT</c> or <c>unix:PATH</c>. By default <c>$COLLIDE_SERVER</c>, or else <c>127.0.0.1:7420</c>.
    /// </param>
    /// <param name="options">By default, a private world.</param>
    /// <param name="cancellation">Gives up connecting.</param>
    /// <exception cref="CollideException">It failed.</exception>
    public static Task<World> ConnectAsync(
        string? address = null, WorldOptions? options = null, CancellationToken cancellation = default) =>
        OpenAsync(address, options, block: false, cancellation);

    /// <summary>As <see cref="ConnectAsync"/>, but blocks.</summary>
    public static World Connect(string? address = null, WorldOptions? options = null) =>
        OpenAsync(address, options, block: true, CancellationToken.None).GetAwaiter().GetResult();

    /// <summary>
    /// Takes the answers that have come, and sends the calls that are queued, without waiting for a
    /// server. A game loop can call it after queueing a tick, and again before it reads the replies.
    /// </summary>
    /// <returns>Whether every call is completed. With <c>local:</c>, they always are.</returns>
    public bool Poll() => _channel.Advance(null, block: false) is null;

    /// <summary>Queues the changes that have been made. It completes once they and all earlier calls are answered.</summary>
    public Reply Flush() => _channel.Add(new Entry(), new Reply(_channel));

    /// <summary>Deletes the world on the server. Changes that no call has queued are dropped, and later calls fail.</summary>
    public Reply Drop()
    {
        lock (_mirror)
        {
            Writable.Forget();
            return _channel.Add(new Entry(Command.DropFieldNumber, new Drop()), new Reply(_channel));
        }
    }

    /// <summary>
    /// Replaces the token. The next round trip shows it on a new connection, and resumes the world. A private
    /// world keeps its connection, with which it would end.
    /// </summary>
    public void SetToken(string token) => _channel.SetToken(token ?? "");

    /// <summary>Disconnects at once: await <see cref="Flush"/> first for what is still queued. A named world lingers.</summary>
    public void Dispose() => _channel.Dispose();

    /// <summary>Finds a body that has been put through this object.</summary>
    /// <returns>Null if there is none.</returns>
    public WorldBody? Find(uint id)
    {
        lock (_mirror)
        {
            return _mirror.Bodies.TryGetValue(id, out var body) && body.IsHeld ? body : null;
        }
    }

    /// <summary>Adds a body, or replaces all of a live one. <see cref="WorldBody"/> explains each field, and has more.</summary>
    /// <exception cref="CollideException">The id is 0, or the pose is not finite or is beyond 1e9.</exception>
    public WorldBody Put(uint id, Geometry geometry, Point position = default, double angle = 0, string layer = "",
        uint group = 0, bool isFixed = false, bool isSensor = false, bool isContinuous = false)
    {
        var traits = new Traits
        {
            Geometry = geometry,
            Layer = layer ?? "",
            Group = group,
            IsFixed = isFixed,
            IsSensor = isSensor,
            IsContinuous = isContinuous,
            Label = "",
        };
        lock (_mirror)
        {
            return Writable.Put(id, traits, new Pose { X = position.X, Y = position.Y, Angle = angle }, keepShape: false);
        }
    }

    /// <summary>Adds a body, or replaces a live one's fields. With no pose it stays where it is.</summary>
    /// <exception cref="CollideException">The id is 0, or the pose is not finite or is beyond 1e9.</exception>
    public WorldBody Put(Body body)
    {
        lock (_mirror)
        {
            return Writable.Put(body.Id, Traits.Of(body), body.Pose, body.KeepShape);
        }
    }

    /// <summary>Removes a body. An unknown id is ignored.</summary>
    public void Remove(uint id)
    {
        lock (_mirror)
        {
            Writable.Remove(id);
        }
    }

    /// <summary>Removes a body, unless that has been done.</summary>
    public void Remove(WorldBody body)
    {
        lock (_mirror)
        {
            if (body.IsAlive)
            {
                Remove(body.Id);
            }
        }
    }

    /// <summary>Sets the poses of many bodies. Each span is as long as <paramref name="ids"/>, or empty to leave that value.</summary>
    /// <exception cref="CollideException">An id or a value is wrong. Nothing has changed.</exception>
    public void SetPoses(
        ReadOnlySpan<uint> ids, ReadOnlySpan<double> x, ReadOnlySpan<double> y, ReadOnlySpan<double> angle = default)
    {
        lock (_mirror)
        {
            Writable.SetPoses(ids, x, y, angle);
        }
    }

    /// <summary>Adds a shape for bodies to share, or replaces it in all that do.</summary>
    /// <returns>The id.</returns>
    public uint PutShape(uint id, params Part[] parts)
    {
        lock (_mirror)
        {
            Writable.PutShape(id, parts);
            return id;
        }
    }

    /// <summary>Removes a shape. An unknown id is ignored.</summary>
    /// <exception cref="CollideException">A body still has it.</exception>
    public void RemoveShape(uint id)
    {
        lock (_mirror)
        {
            Writable.RemoveShape(id);
        }
    }

    /// <summary>Replaces the collision matrix.</summary>
    public void SetLayers(SetLayers matrix)
    {
        lock (_mirror)
        {
            Writable.SetLayers(matrix.Clone());
        }
    }

    /// <summary>Changes the settings that are not 0.</summary>
    public void Configure(Configure settings)
    {
        lock (_mirror)
        {
            Writable.Configure(settings);
        }
    }

    /// <summary>Empties the world of shapes, bodies, layers and history.</summary>
    public void Clear()
    {
        lock (_mirror)
        {
            Writable.Clear();
        }
    }

    private static async Task<World> OpenAsync(string? address, WorldOptions? options, bool block, CancellationToken cancellation)
    {
        var world = new World(address, (options ?? new()) with { });
        await world._channel.ConnectAsync(block, cancellation).ConfigureAwait(false);
        return world;
    }
}
