namespace Collide.Tests;

/// <summary>Drives the C# library for the conformance suite, whose README.md has the rules.</summary>
internal sealed class Adapter
{
    private static readonly Dictionary<string, Adapter> Clients = [];
    private static int s_lines;

    private readonly World _world;
    private int _resets;

    private Adapter(World world)
    {
        _world = world;
        world.Reset += (_, _) => _resets++;
    }

    public static async Task Serve()
    {
        while (Console.ReadLine()?.Split(' ', 3) is [string verb, string name, .. var rest])
        {
            var response = new Response();
            var client = Clients.GetValueOrDefault(name);
            try
            {
                if (verb == "open")
                {
                    Clients[name] = new(await Open(rest[0]));
                }
                else
                {
                    await client!.Do(verb, rest.FirstOrDefault(""), response);
                }
            }
            catch (CollideException error)
            {
                response.Error = ErrorOf(error);
            }
            Console.WriteLine($"{client?._resets ?? 0} {Convert.ToHexString(response.ToByteArray())}");
            if (verb == "close")
            {
                Clients.Remove(name);
            }
            s_lines++;
        }
    }

    private static Task<World> Open(string words)
    {
        var given = words.Split(' ').Select(word => word.Split('=', 2)).ToDictionary(pair => pair[0], pair => pair[1]);
        TimeSpan Seconds(string key) => TimeSpan.FromSeconds(double.Parse(given.GetValueOrDefault(key, "10")));
        return World.ConnectAsync(given.GetValueOrDefault("address"), new()
        {
            Name = given.GetValueOrDefault("world"),
            Token = given.GetValueOrDefault("token"),
            CopyOf = given.GetValueOrDefault("copy_of"),
            ReadOnly = given.ContainsKey("read_only"),
            TakeOver = given.ContainsKey("take_over"),
            Timeout = Seconds("timeout"),
            Patience = Seconds("patience"),
        });
    }

    private static Error ErrorOf(CollideException error) =>
        new() { Code = error.Code, Message = error.Message, Index = error.BodyId ?? error.ShapeId ?? 0 };

    private async Task Do(string verb, string argument, Response response)
    {
        switch (verb)
        {
            case "run" or "queue":
                var commands = Request.Parser.ParseFrom(Convert.FromHexString(argument)).Commands;
                var calls = commands.Where(command => !Change(command)).Select(Call).ToList();
                if (verb == "run")
                {
                    await Run(calls, commands.LastOrDefault(), response);
                }
                break;
            case "pose":
                var body = _world.Find(uint.Parse(argument));
                Body[] found = body is null ? [] : [new() { Id = body, Pose = new() { X = body.X, Y = body.Y, Angle = body.Angle } }];
                response.Results.Add(new Result { Bodies = new() { Bodies_ = { found } } });
                break;
            case "load":
                await Wait(_world.Load(argument));
                break;
            case "apply":
                await Wait(_world.Apply(Convert.FromHexString(argument)));
                break;
            case "token":
                _world.SetToken(argument);
                break;
            case "close":
                _world.Dispose();
                break;
            default:
                throw new ArgumentException(verb);
        }
    }

    private async Task Run(List<(Reply Reply, Func<IMessage>? Result)> calls, Command? last, Response response)
    {
        var end = last?.Drop is null ? _world.Flush() : calls[^1].Reply;
        try
        {
            await Wait(end);
        }
        catch (CollideException error) when (error.Code == Code.Skipped)
        {
            // The step or edit that failed has its own entry.
        }
        foreach (var (reply, result) in calls)
        {
            if (result is null)
            {
                reply.Wait();
                continue;
            }
            IMessage answer = reply.Error is { } error ? ErrorOf(error) : result();
            response.Results.Add(new Result());
            Result.Descriptor.Fields.InFieldNumberOrder().Single(field => field.MessageType == answer.Descriptor)
                .Accessor.SetValue(response.Results[^1], answer);
        }
    }

    /// <summary>Takes turns among the three ways to wait, so that the cases try them all.</summary>
    private async Task Wait(Reply reply)
    {
        if (s_lines % 3 == 0)
        {
            await reply;
        }
        while (s_lines % 3 == 1 && !_world.Poll())
        {
            Thread.Sleep(1);
        }
        reply.Wait();
    }

    private bool Change(Command command)
    {
        Action? change = command switch
        {
            { PutShapes: { } put } => () => put.Shapes.ToList().ForEach(shape => _world.PutShape(shape.Id, [.. shape.Parts])),
            { RemoveShapes: { } removal } => () => removal.Ids.ToList().ForEach(_world.RemoveShape),
            { PutBodies: { } put } => () => put.Bodies.ToList().ForEach(body => _world.Put(body)),
            { RemoveBodies: { } removal } => () => removal.Ids.ToList().ForEach(_world.Remove),
            { SetPoses: { } poses } => () => SetPoses(poses),
            { SetLayers: { } matrix } => () => _world.SetLayers(matrix),
            { Configure: { } settings } => () => _world.Configure(settings),
            { Clear: not null } => _world.Clear,
            _ => null,
        };
        change?.Invoke();
        return change is not null;
    }

    private void SetPoses(SetPoses poses)
    {
        _world.SetPoses(poses.Ids.ToArray(), poses.X.ToArray(), poses.Y.ToArray(), poses.Angle.ToArray());
        foreach (var (id, shape) in poses.Ids.Zip(poses.Shape))
        {
            _world[id].Geometry = shape;
        }
        foreach (var (id, flip) in poses.Ids.Zip(poses.FlipX))
        {
            _world[id].FlipX = flip;
        }
        foreach (uint id in poses.Teleported)
        {
            _world[id].Teleport(_world[id].Position);
        }
    }

    private (Reply, Func<IMessage>?) Call(Command command)
    {
        static (Reply, Func<IMessage>?) Of<T>(Reply<T> reply) where T : IMessage => (reply, () => reply.Result);

        return command switch
        {
            { Rollback: not null } => (_world.RollBack(), null),
            { Drop: not null } => (_world.Drop(), null),
            { Step: { } it } => Of(_world.Step(it)),
            { EditMask: { } it } => Of(_world.EditMask(it)),
            { FindContacts: { } it } => Of(_world.FindContacts(it)),
            { TestPair: { } it } => Of(_world.TestPair(it)),
            { Overlap: { } it } => Of(_world.Overlap(it)),
            { Nearest: { } it } => Of(_world.Nearest(it)),
            { Raycast: { } it } => Of(_world.Raycast(it)),
            { Raycasts: { } it } => Of(_world.Raycasts(it)),
            { Sweep: { } it } => Of(_world.Sweep(it)),
            { Move: { } it } => Of(_world.Move(it)),
            { Moves: { } it } => Of(_world.Moves(it)),
            { CheckShot: { } it } => Of(_world.CheckShot(it)),
            { Look: { } it } => Of(_world.Look(it)),
            { VisibleArea: { } it } => Of(_world.VisibleArea(it)),
            { Describe: not null } => Of(_world.Describe()),
            { ListWorlds: not null } => Of(_world.ListWorlds()),
            { GetBodies: { } it } => Of(_world.GetBodies(it)),
            { GetShapes: { } it } => Of(_world.GetShapes(it)),
            { AwaitFrame: { } it } => Of(_world.AwaitFrame(it)),
            { Draw: { } it } => Of(_world.Draw(it)),
            { Save: { } it } => Of(_world.Save(it)),
            { Share: { } it } => Of(_world.Share(it)),
            _ => throw new ArgumentException($"{command}"),
        };
    }
}
