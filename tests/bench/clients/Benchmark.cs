using System.Diagnostics;
using System.Runtime.InteropServices;

namespace Collide.Tests;

/// <summary>Times ticks through the C# library; rows/clients.c has the rules.</summary>
internal static class Benchmark
{
    private const int Count = 1000;

    public static void Serve(string address, string file)
    {
        var positions = MemoryMarshal.Cast<byte, double>(File.ReadAllBytes(file));
        using var world = World.Connect(address);
        uint shape = world.PutShape(1, Parts.Circle(8));
        var bodies = Enumerable.Range(1, Count).Select(id => world.Put((uint)id, shape)).ToArray();
        var contacts = new ContactBuffer();

        int frame = 0;
        while (Console.ReadLine() is { } line)
        {
            long start = Stopwatch.GetTimestamp(), found = 0;
            for (int ticks = int.Parse(line); ticks > 0; ticks--)
            {
                for (int i = 0; i < Count; i++)
                {
                    bodies[i].Position = (positions[frame + i], positions[frame + Count + i]);
                }
                found += world.Step(contacts).Result.A.Length;
                frame = (frame + 2 * Count) % positions.Length;
            }
            Console.WriteLine($"{Stopwatch.GetElapsedTime(start).TotalSeconds} {found}");
        }
    }
}
