using System.Buffers;
using System.Runtime.CompilerServices;

namespace Collide;

/// <summary>An array from the shared pool.</summary>
internal readonly struct Rented<T>(int count) : IDisposable
{
    private readonly T[]? _items = ArrayPool<T>.Shared.Rent(count);

    public Span<T> Span => _items.AsSpan(0, count);

    public void Dispose()
    {
        if (_items is not null)
        {
            ArrayPool<T>.Shared.Return(_items, RuntimeHelpers.IsReferenceOrContainsReferences<T>());
        }
    }
}
