namespace Collide;

public sealed partial class World
{
    private static readonly ContactOptions AllContacts = new();

    /// <summary>Records the present as a frame of history, and gives the pairs that overlap in it.</summary>
    /// <param name="time">Ticks or seconds, always increasing. By default the last plus 1, from 0.</param>
    public Reply<Stepped> Step(double? time = null) => Step(time, AllContacts, Decode<Stepped>.Message);

    /// <summary>Records a frame. With no <c>Contacts</c> in <paramref name="step"/>, it does not look for any.</summary>
    public Reply<Stepped> Step(Step step) =>
        Step(step.WhenCase == V1.Step.WhenOneofCase.Time ? step.Time : null, step.Contacts?.Clone(), Decode<Stepped>.Message);

    /// <summary>Records a frame, and puts its contacts in a buffer, with no garbage for each.</summary>
    public Reply<ContactBuffer> Step(ContactBuffer into, double? time = null, ContactOptions? options = null) =>
        Step(time, Packed(options), into.FromStepped);

    /// <summary>Moves a body without passing through anything. It has the position reached once this is answered.</summary>
    /// <param name="body">The body, or its id.</param>
    /// <param name="delta">How far it tries to go.</param>
    /// <param name="rules">All else that a move can say. Its probe, delta and <c>Apply</c> are not used.</param>
    public Reply<Moved> Move(uint body, Point delta, Move? rules = null)
    {
        var move = rules?.Clone() ?? new();
        (move.Probe, move.Delta, move.Apply) = (new() { Body = body }, delta, true);
        return Move(move);
    }

    /// <summary>Moves any probe without passing through anything. With <c>Apply</c>, its body ends up there.</summary>
    public Reply<Moved> Move(Move move) => Ask(
        new MoveEntry(Command.MoveFieldNumber, move), move.Apply, [move.Probe?.Body ?? 0], Decode<Moved>.Message);

    /// <summary>As a move of each body in turn, at far less cost. If it fails, none has moved.</summary>
    public Reply<PackedMoved> Moves(Moves moves) => Ask(
        new MoveEntry(Command.MovesFieldNumber, moves), moves.Rules?.Apply ?? false, moves.Ids.ToArray(), Decode<PackedMoved>.Message);

    /// <summary>
    /// The same from spans into a buffer, with no garbage for each body. Each span is as long as
    /// <paramref name="ids"/>, or empty for zeros. Only with <c>Apply</c> in <paramref name="rules"/> do the bodies move.
    /// </summary>
    public Reply<MoveBuffer> Moves(MoveBuffer into, Move rules, ReadOnlySpan<uint> ids,
        ReadOnlySpan<double> deltaX, ReadOnlySpan<double> deltaY,
        ReadOnlySpan<double> velocityX = default, ReadOnlySpan<double> velocityY = default,
        ReadOnlySpan<double> snap = default, ReadOnlySpan<uint> ride = default)
    {
        var entry = new MoveEntry(Command.MovesFieldNumber, null);
        rules.WriteTo(entry.Append(V1.Moves.RulesFieldNumber, rules.CalculateSize()));
        entry.Append(V1.Moves.IdsFieldNumber, ids);
        entry.Append(V1.Moves.DeltaXFieldNumber, deltaX);
        entry.Append(V1.Moves.DeltaYFieldNumber, deltaY);
        entry.Append(V1.Moves.VelocityXFieldNumber, velocityX);
        entry.Append(V1.Moves.VelocityYFieldNumber, velocityY);
        entry.Append(V1.Moves.SnapFieldNumber, snap);
        entry.Append(V1.Moves.RideFieldNumber, ride);
        return Ask(entry, rules.Apply, ids, into.Decoder);
    }

    /// <summary>Paints a body's mask with a brush or a patch. The edit is remembered, and comes back after a reset.</summary>
    public Reply<Edited> EditMask(EditMask edit)
    {
        lock (_mirror)
        {
            return Ask(new EditEntry(_mirror, edit), edit.Tiles ? Decode<Edited>.Message : WithoutTiles);
        }

        static Edited WithoutTiles(ReadOnlySpan<byte> answer)
        {
            var edited = Edited.Parser.ParseFrom(answer);
            edited.Tiles.Clear();
            return edited;
        }
    }

    /// <summary>Judges a player's claim that a shot hit, in the world as they saw it.</summary>
    public Reply<Shot> CheckShot(CheckShot claim) => Ask<Shot>(Command.CheckShotFieldNumber, claim);

    /// <summary>The nearest hit of a ray, if it has any.</summary>
    public Reply<Hits> Raycast(Point start, Point end, Filter? filter = null) =>
        Raycast(new() { Start = start, End = end, Filter = filter });

    /// <summary>The hits of a ray, nearest first.</summary>
    public Reply<Hits> Raycast(Raycast ray) => Ask<Hits>(Command.RaycastFieldNumber, ray);

    /// <summary>The nearest hit of each of many rays, or swept circles.</summary>
    public Reply<PackedHits> Raycasts(Raycasts rays) => Ask<PackedHits>(Command.RaycastsFieldNumber, rays);

    /// <summary>The same from spans into a buffer. <paramref name="rules"/> may say all else, and has no rays of its own.</summary>
    public Reply<HitBuffer> Raycasts(HitBuffer into, ReadOnlySpan<double> startX, ReadOnlySpan<double> startY,
        ReadOnlySpan<double> endX, ReadOnlySpan<double> endY, Raycasts? rules = null)
    {
        if (rules is not null && rules.StartX.Count + rules.StartY.Count + rules.EndX.Count + rules.EndY.Count > 0)
        {
            throw new CollideException(Code.Invalid, "give the rays in the spans alone", "raycasts");
        }
        var entry = new Entry(Command.RaycastsFieldNumber, rules);
        entry.Append(V1.Raycasts.StartXFieldNumber, startX);
        entry.Append(V1.Raycasts.StartYFieldNumber, startY);
        entry.Append(V1.Raycasts.EndXFieldNumber, endX);
        entry.Append(V1.Raycasts.EndYFieldNumber, endY);
        return Ask(entry, into.Decoder);
    }

    /// <summary>The hits of a probe along a line, nearest first.</summary>
    public Reply<Hits> Sweep(Sweep sweep) => Ask<Hits>(Command.SweepFieldNumber, sweep);

    /// <summary>The bodies that a probe overlaps.</summary>
    public Reply<Contacts> Overlap(Overlap query) => Ask<Contacts>(Command.OverlapFieldNumber, query);

    /// <summary>The same into a buffer.</summary>
    public Reply<ContactBuffer> Overlap(ContactBuffer into, Overlap query) => Ask(
        new Entry(Command.OverlapFieldNumber, new Overlap(query) { Options = Packed(query.Options) }), into.FromContacts);

    /// <summary>The bodies that are closest to a probe, nearest first.</summary>
    public Reply<Contacts> Nearest(Nearest query) => Ask<Contacts>(Command.NearestFieldNumber, query);

    /// <summary>The pairs that overlap, without recording a frame.</summary>
    public Reply<Contacts> FindContacts(FindContacts? query = null) => Ask<Contacts>(Command.FindContactsFieldNumber, query);

    /// <summary>The same into a buffer.</summary>
    public Reply<ContactBuffer> FindContacts(ContactBuffer into, FindContacts? query) => Ask(
        new Entry(Command.FindContactsFieldNumber, new FindContacts(query ?? new()) { Options = Packed(query?.Options) }),
        into.FromContacts);

    /// <summary>Two probes against each other, whatever their layers and groups.</summary>
    public Reply<PairResult> TestPair(TestPair pair) => Ask<PairResult>(Command.TestPairFieldNumber, pair);

    /// <summary>Which targets each of many eyes sees.</summary>
    public Reply<Seen> Look(Look look) => Ask<Seen>(Command.LookFieldNumber, look);

    /// <summary>The same into a buffer.</summary>
    public Reply<SightBuffer> Look(SightBuffer into, Look look) => Ask(new Entry(Command.LookFieldNumber, look), into.Decoder);

    /// <summary>The outline of all that one eye sees.</summary>
    public Reply<Area> VisibleArea(VisibleArea eye) => Ask<Area>(Command.VisibleAreaFieldNumber, eye);

    /// <summary>The server's version and limits, and this world's counts and times.</summary>
    public Reply<Info> Describe() => Ask<Info>(Command.DescribeFieldNumber, null);

    /// <summary>The server's named worlds.</summary>
    public Reply<Worlds> ListWorlds() => Ask<Worlds>(Command.ListWorldsFieldNumber, null);

    /// <summary>Bodies as the server has them: by default all, as they are now.</summary>
    public Reply<Bodies> GetBodies(GetBodies? which = null) => Ask<Bodies>(Command.GetBodiesFieldNumber, which);

    /// <summary>Shared shapes as the server has them: by default all, as they are now.</summary>
    public Reply<Shapes> GetShapes(GetShapes? which = null) => Ask<Shapes>(Command.GetShapesFieldNumber, which);

    /// <summary>For readers: waits for a new frame, which the calls that follow then see.</summary>
    public Reply<Info> AwaitFrame(AwaitFrame? which = null) => Ask(
        new Entry(Command.AwaitFrameFieldNumber, which) { WaitSeconds = which?.TimeoutSeconds > 0 ? which.TimeoutSeconds : 5 },
        Decode<Info>.Message);

    /// <summary>A picture of the world, and of the earlier queries of its round trip.</summary>
    public Reply<Picture> Draw(Draw? how = null) => Ask<Picture>(Command.DrawFieldNumber, how);

    /// <summary>A scene that rebuilds this world, for <see cref="Load(Request)"/> or as a file.</summary>
    public Reply<Request> Save(Save? what = null) => Ask<Request>(Command.SaveFieldNumber, what);

    /// <summary>
    /// What takes a copy to the newest frame, through <see cref="Apply"/>. With the last update's
    /// <c>Savepoint</c> as <c>After</c> it is a difference, if that is within reach.
    /// </summary>
    public Reply<Update> Share(Share? what = null) => Ask<Update>(Command.ShareFieldNumber, what);

    /// <summary>
    /// Makes this world a copy of the frame that an update is of. It rolls back first. A difference that
    /// does not follow the last update fails with <see cref="Code.Conflict"/>.
    /// </summary>
    /// <param name="update">The <c>Scene</c> of what <see cref="Share"/> gave.</param>
    /// <returns>That frame's time.</returns>
    public Reply<double> Apply(ReadOnlySpan<byte> update) => Follow(Scenes.SplitUpdate(update));

    /// <summary>Takes back every change and step since the last <see cref="Apply"/>, and gives the time that that gave.</summary>
    public Reply<double> RollBack() => Follow([new Entry(Command.RollbackFieldNumber, null)]);

    private Reply<double> Follow(List<Entry> commands)
    {
        var reply = new Reply<double>(_channel, static stepped => stepped.Double(Stepped.TimeFieldNumber));
        lock (_mirror)
        {
            var mirror = Writable;
            commands[^1].Reply = reply;
            commands.ForEach(_channel.Add);
            mirror.Follow(isWhole: commands[0].Field == Command.ClearFieldNumber);
        }
        return reply;
    }

    private static ContactOptions Packed(ContactOptions? options) => new(options ?? AllContacts) { Packed = true };

    private Reply<T> Step<T>(double? time, ContactOptions? contacts, Decoder<T> decode) =>
        Ask(new StepEntry(_mirror.Timeline, time, contacts), decode);

    private Reply<T> Ask<T>(MoveEntry entry, bool apply, ReadOnlySpan<uint> ids, Decoder<T> decode)
    {
        lock (_mirror)
        {
            if (apply)
            {
                entry.Follow(_mirror, ids);
            }
            return Ask(entry, decode);
        }
    }

    private Reply<T> Ask<T>(int field, IMessage? command) where T : IMessage, new() =>
        Ask(new Entry(field, command), Decode<T>.Message);

    private Reply<T> Ask<T>(Entry entry, Decoder<T> decode) => _channel.Add(entry, new Reply<T>(_channel, decode));
}
