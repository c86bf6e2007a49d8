using System.Reflection;
using Collide.Tests;

switch (args)
{
    case ["adapter"]:
        await Adapter.Serve();
        break;
    case ["test", string name, string address]:
        await (Task)typeof(Tests).GetMethod(name)!.Invoke(null, BindingFlags.DoNotWrapExceptions, null, [address], null)!;
        break;
    case [string address, string frames]:
        Benchmark.Serve(address, frames);
        break;
    default:
        throw new ArgumentException("usage: adapter | test NAME ADDRESS | ADDRESS FRAMES");
}
