namespace Collide.Tests;

public static partial class Tests
{
    private static readonly string[] Layers = ["", "red", "blue"];

    /// <summary>
    /// Plays random ticks through lost requests, lost replies and lost worlds. The twin has no faults, and
    /// makes each change alone, and each move or edit only if the first world's was answered.
    /// </summary>
    public static async Task AWorldThatIsCutOffAtRandomEndsAsOneThatIsNot(string address)
    {
        using var level = await World.ConnectAsync(address, new() { Name = "level" });
        level.SetLayers(new() { Never = { ("red", "red") } });
        level.PutShape(1, Tiles(1));
        for (uint id = 1; id <= 4; id++)
        {
            level.Put(id, id < 3 ? 1 : Tiles(id), (10 * id, 0));
        }
        await level.Step();

        int rounds = int.Parse(Environment.GetEnvironmentVariable("COLLIDE_ROUNDS") ?? "20"), resets = 0, cuts = 0;
        for (int seed = 0; seed < rounds; seed++)
        {
            var random = new Random(seed);
            var options = new WorldOptions { Name = $"match-{seed}", CopyOf = seed % 2 == 0 ? null : "level" };
            using var proxy = new Proxy(address);
            using var world = await World.ConnectAsync(proxy.Address, options);
            using var twin = await World.ConnectAsync(address, options with { Name = null });
            world.Reset += (_, _) => resets++;
            for (int tick = 0; tick < 30; tick++)
            {
                var ids = (await twin.GetBodies()).Bodies_.Select(body => body.Id).ToList();
                var plays = Enumerable.Range(0, random.Next(8)).Select(_ => RandomPlay(random, ids)).ToList();
                var replies = plays.ConvertAll(play => play(world));
                proxy.Next = (Proxy.Fault)Math.Max(0, random.Next(-3, 3));
                var step = world.Step();
                await Task.WhenAny(step.WaitAsync().AsTask());
                Check(step.Error is null or { Code: Code.Unavailable }, $"seed {seed}, tick {tick}: {step.Error} is a cut");
                foreach (var (play, _) in plays.Zip(replies).Where(both => both.Second?.Error is null))
                {
                    await (play(twin) ?? twin.Flush());
                }

                if (step.Error is null)
                {
                    var (got, wanted) = (Contents(world), Contents(twin));
                    Check(got.SequenceEqual(wanted), got.SequenceEqual(wanted) ? "" : $"seed {seed}, tick {tick}: {got[0]} is {wanted[0]}");
                }
                else if (++cuts % 3 == 0)
                {
                    using var rival = await World.ConnectAsync(address, new() { Name = options.Name, TakeOver = true });
                    await rival.Drop();
                }
            }
        }
        Check(resets > rounds && cuts > 2 * resets);
    }

    private static Part Tiles(uint kind) => Parts.Mask(Enumerable.Repeat(new string('#', 4 + (int)kind), 4));

    private static IMessage[] Contents(World world) =>
        [world.GetBodies().Result, world.GetShapes().Result, world.FindContacts(new() { Options = new() { PairsOnly = true } }).Result];

    /// <summary>A change, or a call with its reply. <paramref name="ids"/> follows the bodies that there are.</summary>
    private static Func<World, Reply?> RandomPlay(Random random, List<uint> ids)
    {
        static Func<World, Reply?> Change(Action<World> change) => world =>
        {
            change(world);
            return null;
        };

        uint kind = (uint)random.Next(1, 3), id = ids.Count > 0 ? ids[random.Next(ids.Count)] : 0;
        Point point = (random.Next(40), random.Next(8));
        string layer = Layers[random.Next(Layers.Length)];
        switch (id == 0 ? 0 : random.Next(14))
        {
            case 0 or 1:
                id = (uint)random.Next(1, 9);
                ids.Remove(id);
                ids.Add(id);
                return Change(world => world.Put(id, kind == 1 ? Tiles(id) : world.PutShape(2, Tiles(2)), point, layer: layer));
            case 2:
                ids.Remove(id);
                return Change(world => world.Remove(id));
            case 3:
                return Change(world => world[id].Position = point);
            case 4:
                return Change(world => world[id].X = point.X);
            case 5:
                return Change(world => world[id].Teleport(point));
            case 6:
                return Change(world => world[id].FlipX = kind == 1);
            case 7:
                return Change(world => world[id].Geometry = world.PutShape(kind, Tiles((uint)point.Y)));
            case 8:
                return Change(world => world.Put(new Body { Id = id, KeepShape = true, Layer = layer }));
            case 9 or 10:
                return world => world.Move(id, (point.Y - 4, kind));
            case 11 or 12:
                var hole = new Patch { X = kind, Y = (uint)point.Y % 4, Bits = new() { Width = 1, Height = 1, Data = ByteString.CopyFrom(0) } };
                return world => world.EditMask(new() { Body = id, Patch = hole });
            case 13 when point.Y == 0:
                ids.Clear();
                return Change(world => world.Clear());
            default:
                return Change(world => world.SetLayers(new() { Never = { ("blue", kind == 1 ? "red" : "blue") } }));
        }
    }
}
