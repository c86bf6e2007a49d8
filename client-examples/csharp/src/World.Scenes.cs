namespace Collide;

public sealed partial class World
{
    /// <summary>Plays a JSON or binary scene file. It may name other files, so load only what you trust.</summary>
    /// <inheritdoc cref="Load(Request)"/>
    public Reply<IReadOnlyList<IMessage>> Load(string path) => Load(Scenes.ReadFile(path), Path.GetDirectoryName(path));

    /// <summary>Plays a JSON or binary scene. Its <c>"@file"</c> is read from <paramref name="folder"/>, if one is given.</summary>
    /// <inheritdoc cref="Load(Request)"/>
    public Reply<IReadOnlyList<IMessage>> Load(ReadOnlySpan<byte> scene, string? folder = null) => Load(Scenes.Parse(scene, folder));

    /// <summary>Plays a scene into this world, which remembers what it puts.</summary>
    /// <returns>The results of its steps, edits and queries, in order. It fails if any of them does.</returns>
    /// <exception cref="CollideException">It is no scene, or has a change that is wrong on its face.</exception>
    public Reply<IReadOnlyList<IMessage>> Load(Request scene)
    {
        Scenes.Check(scene);
        var calls = new List<Func<IMessage>>();
        lock (_mirror)
        {
            foreach (var command in scene.Commands)
            {
                if (!Change(command))
                {
                    calls.Add(Call(command));
                }
            }
            return Ask<IReadOnlyList<IMessage>>(new SceneEnd(), _ => calls.ConvertAll(result => result()));
        }
    }

    private bool Change(Command command)
    {
        switch (command)
        {
            case { PutShapes: { } put }:
                put.Shapes.ToList().ForEach(shape => PutShape(shape.Id, [.. shape.Parts]));
                return true;
            case { RemoveShapes: { } removal }:
                removal.Ids.ToList().ForEach(RemoveShape);
                return true;
            case { PutBodies: { } put }:
                put.Bodies.ToList().ForEach(body => Put(body));
                return true;
            case { RemoveBodies: { } removal }:
                removal.Ids.ToList().ForEach(Remove);
                return true;
            case { SetPoses: { } poses }:
                SetPoses(poses);
                return true;
            case { SetLayers: { } matrix }:
                SetLayers(matrix);
                return true;
            case { Configure: { } settings }:
                Configure(settings);
                return true;
            case { Clear: not null }:
                Clear();
                return true;
            default:
                return false;
        }
    }

    private void SetPoses(SetPoses poses)
    {
        Mirror.CheckLength(poses.Shape.Count, poses.Ids.Count, "shape");
        Mirror.CheckLength(poses.FlipX.Count, poses.Ids.Count, "flip_x");
        SetPoses(poses.Ids.ToArray(), poses.X.ToArray(), poses.Y.ToArray(), poses.Angle.ToArray());
        for (int i = 0; i < poses.Shape.Count; i++)
        {
            this[poses.Ids[i]].Geometry = poses.Shape[i];
        }
        for (int i = 0; i < poses.FlipX.Count; i++)
        {
            this[poses.Ids[i]].FlipX = poses.FlipX[i];
        }
        foreach (uint id in poses.Teleported)
        {
            this[id].Mark(Aspects.Jump);
        }
    }

    /// <summary>Queues a command, and returns what reads its result.</summary>
    private Func<IMessage> Call(Command command)
    {
        static Func<IMessage> Later<T>(Reply<T> reply) where T : IMessage => () => reply.Result;

        return command switch
        {
            { Step: { } step } => Later(Step(step)),
            { EditMask: { } edit } => Later(EditMask(edit)),
            { Savepoint: { } label } => Later(Ask<Stepped>(Command.SavepointFieldNumber, label)),
            { FindContacts: { } query } => Later(FindContacts(query)),
            { TestPair: { } pair } => Later(TestPair(pair)),
            { Overlap: { } query } => Later(Overlap(query)),
            { Nearest: { } query } => Later(Nearest(query)),
            { Raycast: { } ray } => Later(Raycast(ray)),
            { Raycasts: { } rays } => Later(Raycasts(rays)),
            { Sweep: { } sweep } => Later(Sweep(sweep)),
            { Move: { } move } => Later(Move(move)),
            { Moves: { } moves } => Later(Moves(moves)),
            { CheckShot: { } claim } => Later(CheckShot(claim)),
            { Look: { } look } => Later(Look(look)),
            { VisibleArea: { } eye } => Later(VisibleArea(eye)),
            { Describe: not null } => Later(Describe()),
            { ListWorlds: not null } => Later(ListWorlds()),
            { GetBodies: { } which } => Later(GetBodies(which)),
            { GetShapes: { } which } => Later(GetShapes(which)),
            { AwaitFrame: { } which } => Later(AwaitFrame(which)),
            { Draw: { } how } => Later(Draw(how)),
            { Save: { } what } => Later(Save(what)),
            { Share: { } what } => Later(Share(what)),
            _ => throw new CollideException(Code.Unsupported, $"this library cannot play {command.CommandCase}"),
        };
    }

    /// <summary>Fails with the error of the scene's own step or edit, and not as a call after it.</summary>
    private sealed class SceneEnd : Entry
    {
        public override void Abandoned(CollideException error, bool mayHaveRun) =>
            base.Abandoned(error.InnerException as CollideException ?? error, mayHaveRun);
    }
}
