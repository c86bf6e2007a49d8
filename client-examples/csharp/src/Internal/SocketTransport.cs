using System.Diagnostics;
using System.Globalization;
using System.Net;
using System.Net.Sockets;
using System.Text.RegularExpressions;

namespace Collide;

/// <summary>Messages with their lengths in front, over TCP or a Unix socket.</summary>
internal sealed class SocketTransport : Transport
{
    private const int FirstBufferSize = 4096;
    private const double GraceSeconds = 0.02;

    private readonly string _address;
    private readonly EndPoint _endPoint;
    private readonly double _timeoutSeconds;
    private readonly Socket _socket;
    private readonly Stopwatch _clock = Stopwatch.StartNew();
    private readonly Timer _watchdog; // ends an asynchronous wait by closing the socket, which works on Mono too
    private double _deadline = double.PositiveInfinity;
    private volatile bool _isOverdue, _hasTimedOut;
    private byte[] _request = [], _response = [];
    private int _requestSize, _responseStart, _responseSize;

    public SocketTransport(string address, double timeoutSeconds)
    {
        (_address, _endPoint, _timeoutSeconds) = (address, Parse(address), timeoutSeconds);
        try
        {
            _socket = _endPoint switch
            {
                UnixDomainSocketEndPoint => new(AddressFamily.Unix, SocketType.Stream, ProtocolType.Unspecified),
                IPEndPoint => new(_endPoint.AddressFamily, SocketType.Stream, ProtocolType.Tcp),
                _ => new(SocketType.Stream, ProtocolType.Tcp),
            };
        }
        catch (SocketException cause)
        {
            throw Lost(cause);
        }
        _watchdog = new(_ => Watch());
    }

    public override ReadOnlySpan<byte> Response => _response.AsSpan(_responseStart, _responseSize);

    private double SecondsLeft => Volatile.Read(ref _deadline) - _clock.Elapsed.TotalSeconds;

    public override async Task ConnectAsync(bool block)
    {
        try
        {
            Allow(_timeoutSeconds, block: false);
            if (block)
            {
                // .NET's own thread then never wakes for this socket, unless the game awaits or polls.
                _socket.Connect(_endPoint);
            }
            else
            {
                await _socket.ConnectAsync(_endPoint).ConfigureAwait(false);
            }
            _socket.SendTimeout = Milliseconds(_timeoutSeconds);
            if (_endPoint is not UnixDomainSocketEndPoint)
            {
                _socket.NoDelay = true;
                _socket.SetSocketOption(SocketOptionLevel.Socket, SocketOptionName.KeepAlive, true);
            }
        }
        catch (Exception cause) when (cause is SocketException or ObjectDisposedException)
        {
            throw Lost(cause);
        }
    }

    public override Span<byte> BeginRequest(int size)
    {
        _requestSize = CodedOutputStream.ComputeLengthSize(size) + size;
        Fit(ref _request, _requestSize);
        return _request.AsSpan(0, _requestSize).WriteVarint((uint)size);
    }

    public override async Task<CollideException?> ExchangeAsync(double waitSeconds, bool block)
    {
        try
        {
            for (int sent = 0; sent < _requestSize;)
            {
                // In pieces, so that the timeout is on silence and not on the whole of a large upload.
                var piece = _request.AsMemory(sent, Math.Min(_requestSize - sent, 256 << 10));
                Allow(_timeoutSeconds, block);
                sent += block
                    ? _socket.Send(piece.Span)
                    : await _socket.SendAsync(piece, SocketFlags.None).ConfigureAwait(false);
            }
            Fit(ref _response, Math.Max(FirstBufferSize, _responseSize));
            for (int held = 0; !IsWhole(held);)
            {
                Allow(_timeoutSeconds + waitSeconds, block);
                var room = _response.AsMemory(held);
                int size = block
                    ? Receive(room.Span)
                    : await _socket.ReceiveAsync(room, SocketFlags.None).ConfigureAwait(false);
                held += size > 0 ? size : throw new IOException("the server closed it");
            }
            return null;
        }
        catch (InvalidDataException cause)
        {
            return Garbled(cause);
        }
        catch (Exception cause) when (cause is SocketException or IOException or ObjectDisposedException)
        {
            return Lost(cause);
        }
        finally
        {
            Volatile.Write(ref _deadline, double.PositiveInfinity);
        }
    }

    public override void Dispose()
    {
        _watchdog.Dispose();
        _socket.Dispose();
    }

    private static int Milliseconds(double seconds) => (int)Math.Clamp(Math.Ceiling(1000 * seconds), 1, int.MaxValue / 1000);

    private static EndPoint Parse(string address)
    {
        var match = Regex.Match(address, @"^(?:unix:(?<path>.+)|(?:\[(?<host>.+)\]|(?<host>[^:/]+)):(?<port>[0-9]{1,5}))$");
        try
        {
            if (match.Groups["path"].Success)
            {
                return new UnixDomainSocketEndPoint(match.Groups["path"].Value);
            }
            string host = match.Groups["host"].Value;
            int port = int.Parse(match.Groups["port"].Value, CultureInfo.InvariantCulture);
            return IPAddress.TryParse(host, out var ip) ? new IPEndPoint(ip, port) : new DnsEndPoint(host, port);
        }
        catch (Exception cause) when (cause is FormatException or ArgumentException)
        {
            throw new CollideException(
                Code.Invalid, $"\"{address}\" is no address: write local:, HOST:PORT or unix:PATH", cause: cause);
        }
    }

    private CollideException Lost(Exception cause) =>
        new(Code.Unavailable, $"no connection to {_address}: {(_hasTimedOut ? "the server is silent" : cause.Message)}", cause: cause);

    /// <summary>Whether the response has come. If not, makes room for more: as it comes, and not as its length claims.</summary>
    private bool IsWhole(int held)
    {
        _responseStart = Wire.ReadVarint(_response.AsSpan(0, held), out ulong size);
        _responseSize = size <= LargestMessage ? (int)size : throw new InvalidDataException();
        if (_responseStart > 0 && held >= _responseStart + _responseSize)
        {
            return true;
        }
        if (held == _response.Length)
        {
            Array.Resize(ref _response, 2 * held);
        }
        return false;
    }

    private void Allow(double seconds, bool block)
    {
        Volatile.Write(ref _deadline, _clock.Elapsed.TotalSeconds + seconds);
        if (!block)
        {
            _isOverdue = false;
            _watchdog.Change(Milliseconds(seconds), Timeout.Infinite);
        }
    }

    // Once a socket has been used asynchronously, a Receive that has to wait goes through another thread.
    private int Receive(Span<byte> room)
    {
        while (!_socket.Poll(1000 * Milliseconds(SecondsLeft), SelectMode.SelectRead))
        {
            if (SecondsLeft <= 0)
            {
                throw new IOException("the server is silent");
            }
        }
        return _socket.Receive(room);
    }

    private void Watch()
    {
        try
        {
            double left = SecondsLeft;
            // It may be this process that has stood still. So an answer that is there gets a moment to be read.
            if (left <= 0 && _isOverdue && !(_socket.Connected && _socket.Available > 0))
            {
                _hasTimedOut = true;
                _socket.Dispose();
            }
            else if (!double.IsInfinity(left))
            {
                _isOverdue = left <= 0;
                _watchdog.Change(Milliseconds(Math.Max(left, GraceSeconds)), Timeout.Infinite);
            }
        }
        catch (Exception cause) when (cause is SocketException or ObjectDisposedException)
        {
            // Whoever waits for the socket hears of it.
        }
    }
}
