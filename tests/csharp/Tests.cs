using System.Net;
using System.Net.Sockets;
using System.Runtime.CompilerServices;

namespace Collide.Tests;

/// <summary>What is particular to C#; the conformance suite has the rest. Each test is given a server's address.</summary>
public static partial class Tests
{
    public static async Task ACopiedBodyInventsNoValue(string address)
    {
        using var level = await World.ConnectAsync(address, new() { Name = "invents-no-value" });
        level.Put(6, Parts.Circle(1), (40, 9), layer: "coins", isSensor: true);
        await level.Step();
        using var world = await World.ConnectAsync(address, new() { CopyOf = "invents-no-value" });
        var coin = world[6];
        Func<object?>[] reads = [() => coin.X += 5, () => coin.Position, () => coin.IsSensor, () => coin.Layer, () => coin.Geometry];
        foreach (var read in reads)
        {
            Fails(Code.Unsupported, () => read());
        }
        coin.X = 45;
        Check(coin.X == 45);
        var pose = (await world.GetBodies()).Bodies_[0].Pose;
        Check((pose.X, pose.Y) == (45, 9));
        await level.Drop();
    }

    public static async Task BuffersHoldWhatTheMessagesDo(string address)
    {
        using var world = await World.ConnectAsync(address);
        using var twin = await World.ConnectAsync("local:");
        foreach (var each in new[] { world, twin })
        {
            each.Put(1, Parts.Rect(400, 10), (0, 20), isFixed: true);
            each.Put(2, new[] { Parts.Circle(1, (0, 9)), Parts.Circle(5) }, (0, 4));
            each.Put(3, Parts.Circle(5), (30, 0));
            each.Put(4, Parts.Circle(2), (33, 4), isSensor: true);
            await each.Step();
        }

        var rules = new Move { Apply = true, Up = (0, -1) };
        var moved = await world.Moves(new(), rules, [3, 9], [20, 0], [30, 0], [1, 2], [3, 4], [1, 1], [1, 0]);
        var moves = new Moves { Rules = rules, Ids = { 3, 9 }, DeltaX = { 20, 0 }, DeltaY = { 30, 0 } };
        moves.MergeFrom(new Moves { VelocityX = { 1, 2 }, VelocityY = { 3, 4 }, Snap = { 1, 1 }, Ride = { 1, 0 } });
        var packedMoved = await twin.Moves(moves);
        Same(moved.X, packedMoved.X);
        Same(moved.Y, packedMoved.Y);
        Same(moved.VelocityX, packedMoved.VelocityX);
        Same(moved.VelocityY, packedMoved.VelocityY);
        Same<uint>(moved.Floor, [1, 0]);
        Same<MoveBits>(moved.Flags, [0, MoveBits.NoBody]);
        Same(moved.Sensors, [new IdPair(3, 4)]);
        Check(world[3].Position == (packedMoved.X[0], packedMoved.Y[0]));

        world[2].Y = twin[2].Y = 7;
        var contacts = await world.Step(new ContactBuffer(), time: 7);
        var stepped = await twin.Step(new Step { Time = 7, Contacts = new() { Packed = true } });
        Same(contacts.A, stepped.Contacts.Packed.A);
        Same(contacts.B, stepped.Contacts.Packed.B);
        Same(contacts.PushX, stepped.Contacts.Packed.PushX);
        Same(contacts.PushY, stepped.Contacts.Packed.PushY);
        Same(contacts.Flags, [ContactBits.Began]);
        Same(contacts.Ended, [new IdPair(3, 4)]);
        Check(contacts.Time == 7);
        await world.Overlap(contacts, new() { Probe = Parts.Circle(500), At = 0.5 });
        Same<uint>(contacts.B, [1, 2, 3]);
        Check(contacts.Ended.IsEmpty && contacts.Time == 0.5);
        await world.FindContacts(contacts, new() { Options = new() { PairsOnly = true } });
        Same<uint>(contacts.A, [2]);
        Check(contacts.PushX.IsEmpty);

        var hits = await world.Raycasts(new(), [-9, 90, 0], [7, 0, 20], [1, 99, 1], [7, 0, 20], new() { At = 7 });
        Same<uint>(hits.Body, [2, 0, 1]);
        Same<uint>(hits.Part, [1, 0, 0]);
        Same<double>(hits.Fraction, [0.4, 1, 0]);
        Same<double>(hits.NormalX, [-1, 0, 0]);
        Same<double>(hits.NormalY, [0, 0, 0]);
        Same<HitBits>(hits.Flags, [0, 0, HitBits.Inside]);
        Check(hits.Time == 7);

        var look = new Look { Bodies = { 2, 3 }, Range = 99, Exposure = true };
        var (sights, seen) = (await world.Look(new(), look), await twin.Look(look));
        Same(sights.Eye, seen.Eye);
        Same(sights.Target, seen.Target);
        Same(sights.Distance, seen.Distance);
        Same(sights.Exposure, seen.Exposure);
        Same(sights.Flags, seen.Flags.Select(bits => (SightBits)bits));
    }

    public static Task ATickMakesNoGarbageForEachBody(string address)
    {
        const int Count = 1000, Ticks = 20;
        foreach (string where in new[] { address, "local:" })
        {
            using var world = World.Connect(where);
            world.PutShape(1, Parts.Circle(8));
            world.PutShape(2, Parts.Circle(9));
            var bodies = Enumerable.Range(1, Count).Select(id => world.Put((uint)id, 1)).ToArray();
            var (contacts, moved, rules) = (new ContactBuffer(), new MoveBuffer(), new Move { Apply = true });
            uint[] walkers = [.. bodies.Take(100).Select(body => body.Id)];
            double[] pace = [.. walkers.Select(_ => 0.1)];
            long before = 0;
            for (int tick = -2; tick < Ticks; tick++)
            {
                before = tick == 0 ? GC.GetAllocatedBytesForCurrentThread() : before;
                foreach (var body in bodies)
                {
                    (body.Position, body.Angle, body.Geometry) = ((15 * body.Id, tick), tick, 1 + ((uint)tick & 1));
                }
                world.Moves(moved, rules, walkers, pace, pace);
                world.Step(contacts).Wait();
            }
            long bytes = (GC.GetAllocatedBytesForCurrentThread() - before) / Ticks;
            Console.WriteLine($"{where}: {bytes} bytes a tick");
            Check(contacts.A.Length > Count / 2 && bytes < 1000);
        }
        return Task.CompletedTask;
    }

    public static async Task OnlyWhatDiffersIsSent(string address)
    {
        using var proxy = new Proxy(address);
        using var world = World.Connect(proxy.Address);
        var level = Parts.Mask(Enumerable.Repeat(new string('#', 100), 100));
        var body = world.Put(1, level, (1, 2), layer: "ground");
        await world.Flush();

        proxy.BytesSent = 0;
        world.Put(1, level, (1, 2), layer: "ground");
        (body.Position, body.Angle, body.IsFixed) = ((1, 2), 0, false);
        world.Remove(world.Put(2, level));
        await world.Flush();
        Check(proxy.BytesSent == 0);

        (body.Layer, body.Group, body.IsFixed, body.IsSensor, body.IsContinuous) = ("rubble", 3, true, true, true);
        (body.OneWay, body.Label, body.Scale, body.FlipX, body.FlipY) = ((0, -1), "hill", 2, true, true);
        var held = (await world.GetBodies()).Bodies_.Single();
        Check(proxy.BytesSent < 200);
        Check(held is { Layer: "rubble", Group: 3, Fixed: true, Sensor: true, Continuous: true, OneWay.Y: -1, Label: "hill" });
        Check(held.Pose is { X: 1, Y: 2, Scale: 2, FlipX: true, FlipY: true } && held.Parts[0].Mask.Bits.Width == 100);
    }

    public static async Task PartsAreWhatTheirNamesSayAndAreCopied(string address)
    {
        using var world = await World.ConnectAsync(address);
        Part[] parts =
        [
            Parts.Rect(2, 4),
            Parts.Rect(2, 4, (9, 0)),
            Parts.Circle(1, (20, 0)),
            Parts.Capsule((30, 0), (31, 3), 1),
            Parts.Segment((39, 1), (41, 3)),
            Parts.Polygon([(49, 5), (50, 4), (51, 5)]),
            Parts.Polyline([(59, 5), (61, 7)]),
            Parts.Mask([".", "......#"], cell: (11, 8), name: "tiles"),
        ];
        world.Put(1, parts);
        parts[0].Rect.Y = -9;
        var rays = Enumerable.Range(0, parts.Length).Select(i => world.Raycast((10 * i, -16), (10 * i, 16))).ToList();
        Same<double>([.. rays.Select(ray => Math.Round(ray.Result.Hits_[0].Point.Y, 9))], [-2, 0, -1, -1, 2, 4, 6, 8]);
        Check(rays[^1].Result.Hits_[0].Feature.Name == "tiles");
    }

    public static async Task PollDoesNotWaitAndBodiesMoveOnlyWithinIt(string address)
    {
        using var proxy = new Proxy(address);
        using var world = await World.ConnectAsync(proxy.Address);
        var body = world.Put(1, Parts.Circle(1));
        proxy.Hold();
        var first = world.Move(body, (5, 5));
        Check(!world.Poll() && !first.IsCompleted);
        body.Y = 70;
        var second = world.GetBodies();
        proxy.Release();
        await Task.Delay(50);
        Check(body.Position == (0, 70));
        while (!world.Poll())
        {
            await Task.Delay(1);
        }
        Check(first.IsCompleted && second.IsCompleted && body.Position == (5, 70));
        Check(second.Result.Bodies_[0].Pose is { X: 5, Y: 70 });
    }

    public static async Task CancellingEndsTheWaitAndNotTheCall(string address)
    {
        using var proxy = new Proxy(address);
        using var world = await World.ConnectAsync(proxy.Address);
        proxy.Hold();
        var step = world.Step();
        using var cancellation = new CancellationTokenSource();
        var waiting = step.WaitAsync(cancellation.Token).AsTask();
        var connecting = World.ConnectAsync(proxy.Address, null, cancellation.Token);
        cancellation.Cancel();
        await Task.WhenAny(Task.WhenAll(waiting, connecting));
        Check(waiting.IsCanceled && connecting.IsCanceled);
        proxy.Release();
        Check((await world.Step()).Time == 1 && (await step).Time == 0);
    }

    public static async Task DisposingFailsTheCallsUnderWay(string address)
    {
        using var proxy = new Proxy(address);
        foreach (bool isReconnecting in new[] { false, true })
        {
            var world = await World.ConnectAsync(proxy.Address, new() { Timeout = Timeout.InfiniteTimeSpan });
            proxy.Next = isReconnecting ? Proxy.Fault.LoseRequest : Proxy.Fault.None;
            await Task.WhenAny(world.Step().WaitAsync().AsTask());
            proxy.Hold();
            var waiting = world.Step().WaitAsync().AsTask();
            world.Dispose();
            Fails(Code.Unavailable, () => waiting.GetAwaiter().GetResult());
            Fails(Code.Unavailable, world.Describe().Wait);
            proxy.Release();
        }
    }

    public static async Task ASilentServerIsLostHoweverTheGameWaits(string address)
    {
        using var proxy = new Proxy(address);
        foreach (var wait in new Action<Reply>[] { reply => reply.Wait(), reply => reply.GetAwaiter().GetResult() })
        {
            using var world = await World.ConnectAsync(proxy.Address, new() { Timeout = TimeSpan.FromSeconds(1.5) });
            proxy.Hold();
            Check(Fails(Code.Unavailable, () => wait(world.Step())).Message.Contains("silent"));
            proxy.Release();
        }
    }

    public static async Task ARefusedBodyIsGoneEvenIfAPutOfItWasCutOff(string address)
    {
        using var proxy = new Proxy(address);
        using var world = await World.ConnectAsync(proxy.Address, new() { Name = "refusal" });
        var body = world.Put(1, Parts.Circle(1));
        proxy.Next = Proxy.Fault.LoseReply;
        Fails(Code.Unavailable, world.Flush().Wait);
        body.Geometry = Parts.Circle(-1);
        Check(Fails(Code.Invalid, world.Flush().Wait).BodyId == 1 && !body.IsAlive);
        Check((await world.GetBodies()).Bodies_.Count == 0);
    }

    public static async Task TasksMayShareAWorld(string address)
    {
        using var world = await World.ConnectAsync(address);
        await Task.WhenAll(Enumerable.Range(1, 8).Select(id => Task.Run(async () =>
        {
            var body = world.Put((uint)id, Parts.Circle(1), (0, 10 * id));
            for (int x = 1; x <= 200; x++)
            {
                var move = world.Move(body, (1, 0));
                Check((id % 4 == 0 ? move.Result : await move).Position.X == x && body.X == x);
            }
        })));
    }

    public static async Task ALocalRequestThatOutlastsTheTimeoutLeavesTheWorld(string _)
    {
        using var world = await World.ConnectAsync("local:", new() { Timeout = TimeSpan.FromMilliseconds(200) });
        var comb = Enumerable.Range(0, 200).Select(i => Parts.Circle(1, (3 * i, 0))).ToArray();
        world.PutShape(1, comb);
        for (uint id = 1; id <= 1000; id++)
        {
            world.Put(id, 1, (id / 1000.0, 0));
        }
        Fails(Code.Timeout, world.FindContacts().Wait);
        Check((await world.Describe()).World.Bodies == 1000);
    }

    public static async Task WhatIsWrongOnItsFaceThrowsAndChangesNothing(string address)
    {
        foreach (string wrong in new[] { "", "nowhere", "ws://localhost:1", "localhost:70000", "unix:", "unix:" + new string('a', 999) })
        {
            Fails(Code.Invalid, () => World.Connect(wrong));
        }
        Fails(Code.Unavailable, () => World.Connect(address + ".absent"));

        using var world = await World.ConnectAsync(address);
        var body = world.Put(1, world.PutShape(1, Parts.Circle(1)), (1, 2));
        Fails(Code.Invalid, () => world.Put(0, 1));
        Fails(Code.Invalid, () => body.Position = (7, double.NaN));
        Fails(Code.Invalid, () => world.SetPoses([1], [7], [2e9]));
        Fails(Code.Invalid, () => world.SetPoses([1], [7], [1, 2]));
        Fails(Code.NotFound, () => world.SetPoses([1, 2], [7, 7], [7, 7]));
        Fails(Code.Conflict, () => world.RemoveShape(1));
        Fails(Code.Invalid, () => world.Apply([1, 2, 3]));
        Fails(Code.Invalid, () => world.Load("{\"commands\": [{\"clear\": {}}, {\"clean\": {}}]}"u8));
        Fails(Code.Invalid, () => world.Load("{\"commands\": [{\"putShapes\": {\"shapes\": [{\"parts\": [{\"mask\": {\"png\": {\"data\": \"@a\"}}}]}]}}]}"u8));
        Check((await world.GetBodies()).Bodies_.Single().Pose is { X: 1, Y: 2 });

        world.Remove(body);
        var successor = world.Put(1, 1);
        Fails(Code.NotFound, () => body.X = 3);
        Fails(Code.NotFound, () => world.Move(body, (1, 1)));
        world.Remove(body);
        Check(successor.IsAlive && world.Bodies.Single() == successor);
    }

    public static async Task AServerOfAnotherKindIsNamed(string _)
    {
        var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        var connecting = World.ConnectAsync(listener.LocalEndpoint.ToString());
        using var peer = await listener.AcceptSocketAsync();
        peer.Send("HTTP/1.1 400 Bad Request\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n"u8);
        Check(Fails(Code.Unavailable, () => connecting.GetAwaiter().GetResult()).Message.Contains("HTTP port"));
    }

    public static async Task ASceneGivesItsResultsAndReadsItsFiles(string address)
    {
        using var world = await World.ConnectAsync(address);
        var results = await world.Load("client-examples/scenes/sprites.json");
        Same<bool>([.. results.Cast<PairResult>().Select(pair => pair.Overlap)], [true, false, true]);
        Check(world[3].Label == "star on the rim");
        Fails(Code.NotFound, world.Load("""{"commands": [{"raycast": {"from_body": 99}}, {"step": {}}]}"""u8).Wait);
        Fails(Code.Conflict, world.Load("""{"commands": [{"step": {"time": -1}}]}"""u8).Wait);
    }

    private static void Check(bool holds, [CallerArgumentExpression(nameof(holds))] string what = "")
    {
        if (!holds)
        {
            throw new InvalidOperationException($"not true: {what}");
        }
    }

    private static void Same<T>(ReadOnlySpan<T> got, IEnumerable<T> wanted) => Check(
        !got.IsEmpty && got.ToArray().SequenceEqual(wanted), $"[{string.Join(", ", got.ToArray())}] is [{string.Join(", ", wanted)}]");

    private static CollideException Fails(Code code, Action action)
    {
        try
        {
            action();
        }
        catch (CollideException error) when (error.Code == code)
        {
            return error;
        }
        throw new InvalidOperationException($"it did not fail with {code}");
    }
}
