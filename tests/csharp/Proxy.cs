using System.Net;
using System.Net.Sockets;

namespace Collide.Tests;

/// <summary>Passes one client's bytes to a server's Unix socket and back. It can hold replies, or cut.</summary>
internal sealed class Proxy : IDisposable
{
    private readonly TcpListener _listener = new(IPAddress.Loopback, 0);
    private volatile TaskCompletionSource _release = new();

    public Proxy(string address)
    {
        _release.SetResult();
        _listener.Start();
        _ = Accept(new UnixDomainSocketEndPoint(address["unix:".Length..]));
    }

    public enum Fault { None, LoseRequest, LoseReply }

    /// <summary>It strikes once.</summary>
    public volatile Fault Next;

    public int BytesSent;

    public string Address => $"localhost:{((IPEndPoint)_listener.LocalEndpoint).Port}";

    public void Hold() => _release = new(TaskCreationOptions.RunContinuationsAsynchronously);

    public void Release() => _release.SetResult();

    public void Dispose() => _listener.Stop();

    private async Task Accept(EndPoint endPoint)
    {
        while (true)
        {
            var client = await _listener.AcceptSocketAsync();
            client.NoDelay = true;
            var server = new Socket(AddressFamily.Unix, SocketType.Stream, ProtocolType.Unspecified);
            await server.ConnectAsync(endPoint);
            _ = Relay(client, server, Fault.LoseRequest);
            _ = Relay(server, client, Fault.LoseReply);
        }
    }

    private async Task Relay(Socket from, Socket to, Fault fault)
    {
        using (from)
        using (to)
        {
            var buffer = new byte[1 << 16];
            while (await from.ReceiveAsync(buffer) is > 0 and int size)
            {
                if (Next == fault)
                {
                    Next = Fault.None;
                    return;
                }
                Interlocked.Add(ref BytesSent, fault == Fault.LoseRequest ? size : 0);
                await (fault == Fault.LoseReply ? _release.Task : Task.CompletedTask);
                await to.SendAsync(buffer.AsMemory(0, size));
            }
        }
    }
}
