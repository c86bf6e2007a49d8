using System.Diagnostics;
using System.Runtime.InteropServices;

namespace Collide;

/// <summary>The address <c>local:</c>, through collide/engine.h. A request runs on the caller's thread.</summary>
internal sealed unsafe class EngineTransport : Transport
{
    private const string Library = "collide_engine";

    // Static, since ahead-of-time compilers such as IL2CPP can call back no other kind.
    private static readonly StopCallback ShouldStop = IsPastDeadline;
    private static readonly Task<CollideException?> Success = Task.FromResult<CollideException?>(null);

    [ThreadStatic]
    private static double t_deadline;

    private readonly EngineHandle _engine;
    private readonly double _timeoutSeconds;
    private byte[] _request = [];
    private int _requestSize;
    private NativeReply _reply;

    public EngineTransport(double timeoutSeconds)
    {
        _timeoutSeconds = timeoutSeconds;
        try
        {
            _engine = collide_engine_new(new() { ShouldStop = Marshal.GetFunctionPointerForDelegate(ShouldStop) }, IntPtr.Zero);
        }
        catch (Exception cause) when (cause is DllNotFoundException or BadImageFormatException)
        {
            const string Remedy = "`./run nuget` builds a package with it, or build the CMake target collide_engine_shared";
            throw new CollideException(
                Code.Unsupported, $"local: needs the native library {Library} for this platform; {Remedy}", cause: cause);
        }
        if (_engine.IsInvalid)
        {
            throw new CollideException(Code.Limit, "there is no memory for an engine");
        }
    }

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate byte StopCallback(IntPtr context);

    public override ReadOnlySpan<byte> Response => _reply.Data is null
        ? new Response { Error = new() { Code = Code.Limit, Message = "there is no memory for an answer" } }.ToByteArray()
        : new ReadOnlySpan<byte>(_reply.Data, (int)_reply.Size);

    private static double Now => (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency;

    // The engine is not freed by cancellation, which could come while its reply is being read.
    public override void Interrupt() { }

    public override Span<byte> BeginRequest(int size)
    {
        Fit(ref _request, _requestSize = size);
        return _request.AsSpan(0, size);
    }

    public override Task<CollideException?> ExchangeAsync(double waitSeconds, bool block)
    {
        t_deadline = Now + _timeoutSeconds;
        fixed (byte* request = _request)
        {
            _reply = collide_engine_call(_engine, request, (nuint)_requestSize);
        }
        return Success;
    }

    public override void Dispose() => _engine.Dispose();

    [MonoPInvokeCallback(typeof(StopCallback))]
    private static byte IsPastDeadline(IntPtr context) => Now > t_deadline ? (byte)1 : (byte)0;

    [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
    private static extern EngineHandle collide_engine_new(in NativeOptions options, IntPtr error);

    [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
    private static extern NativeReply collide_engine_call(EngineHandle engine, byte* request, nuint size);

    [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
    private static extern void collide_engine_free(IntPtr engine);

    [StructLayout(LayoutKind.Sequential)]
    private struct NativeOptions
    {
        public IntPtr Limits;
        public nuint LimitCount;
        public IntPtr ShouldStop, Context;
        public byte Scalar;
    }

    [StructLayout(LayoutKind.Sequential)]
    private struct NativeReply
    {
        public byte* Data;
        public nuint Size;
    }

    private sealed class EngineHandle() : SafeHandle(IntPtr.Zero, ownsHandle: true)
    {
        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            collide_engine_free(handle);
            return true;
        }
    }

    /// <summary>IL2CPP knows this by its name alone.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    private sealed class MonoPInvokeCallbackAttribute(Type type) : Attribute
    {
        public Type Type => type;
    }
}
