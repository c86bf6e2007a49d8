namespace Collide;

/// <summary>Which world to open, and how. They are read once, by <see cref="World.ConnectAsync"/>.</summary>
public sealed record WorldOptions
{
    /// <summary>
    /// A named world has readers, and keeps its history through a lost connection. A writer's starts
    /// empty, whatever it held. With no name, the world is private.
    /// </summary>
    public string? Name { get; set; }

    /// <summary>The server's token, if it asks for one.</summary>
    public string? Token { get; set; }

    /// <summary>Opens the world as a reader, which sees its newest frame and may change nothing.</summary>
    public bool ReadOnly { get; set; }

    /// <summary>Cuts off the world's present writer, instead of failing with <see cref="Code.Conflict"/>.</summary>
    public bool TakeOver { get; set; }

    /// <summary>The world starts as a copy of this one, which the server makes.</summary>
    public string? CopyOf { get; set; }

    /// <summary>
    /// How long a server may be silent before it counts as lost. With <c>local:</c>, how long a
    /// request may run before it fails with <see cref="Code.Timeout"/>.
    /// </summary>
    public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(10);

    /// <summary>How long a call goes on trying to connect again. With zero, it tries once.</summary>
    public TimeSpan Patience { get; set; } = TimeSpan.FromSeconds(10);
}
