// The engine in this process, as WebAssembly. server/wasm/module.c is the other side.
import { CollideError } from "./error.js";
import { platform } from "./platform/node.js";
import type { Path } from "./platform/platform.js";

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  reserve(size: number): number;
  call(size: number): number;
}

let compiled: Promise<WebAssembly.Module> | undefined;

async function compile(source: Path | Uint8Array): Promise<WebAssembly.Module> {
  try {
    const bytes = source instanceof Uint8Array ? source : await platform.readEngine(source);
    // The build leaves an empty file, since a bundler would stop at a missing one.
    if (bytes.length > 0) {
      return await WebAssembly.compile(bytes as BufferSource);
    }
  } catch (cause) {
    const from = source instanceof Uint8Array ? "those bytes" : source;
    const hint = "tell loadEngine where collide-client/engine.wasm is";
    const message = `cannot load the engine from ${from} (${Object(cause).message}): ${hint}`;
    throw new CollideError("UNSUPPORTED", message, "", { cause });
  }
  const hint = "make it with `./run npm` in collide's source, or connect to a server";
  throw new CollideError("UNSUPPORTED", `this package was built without the engine: ${hint}`);
}

function use(source: Path | Uint8Array): Promise<WebAssembly.Module> {
  const attempt = compile(source);
  // A download that has failed may be tried again.
  attempt.catch(() => (compiled = compiled === attempt ? undefined : compiled));
  return (compiled = attempt);
}

/**
 * Gives later local worlds their engine from this URL, path or bytes. It is needed only if a
 * bundler has not kept `engine.wasm` beside the library.
 */
export async function loadEngine(source: Path | Uint8Array): Promise<void> {
  await use(source);
}

/** @internal One world, in a memory of its own that goes when this object does. */
export class Engine {
  #exports!: Exports;
  #failure?: CollideError;

  static async start(): Promise<Engine> {
    const module = await (compiled ?? use(new URL("./engine.wasm", import.meta.url)));
    const engine = new Engine();
    const host = {
      random(address: number, size: number): number {
        platform.fillRandomly(engine.#bytes(address, size));
        return size;
      },
      fail(condition: number, file: number, line: number): never {
        throw new Error(`${engine.#text(file)}:${line}: ${engine.#text(condition)} is false`);
      },
    };
    const { exports } = await WebAssembly.instantiate(module, { host });
    engine.#exports = exports as unknown as Exports;
    engine.#exports._initialize();
    return engine;
  }

  /** The Response to the Request that the parts make when joined. */
  call(parts: readonly Uint8Array[]): Uint8Array {
    if (this.#failure) {
      throw this.#failure;
    }
    let reply: Uint8Array | undefined;
    try {
      reply = this.#exchange(parts);
    } catch (cause) {
      // It may have stopped halfway through a change, so nothing that it says can be trusted.
      const message = `the engine has stopped: ${Object(cause).message}`;
      throw (this.#failure = new CollideError("DISCONNECTED", message, "", { cause }));
    }
    if (!reply) {
      throw new CollideError("LIMIT", "the engine has no memory for this request");
    }
    return platform.concat([reply]);
  }

  #exchange(parts: readonly Uint8Array[]): Uint8Array | undefined {
    const size = parts.reduce((sum, part) => sum + part.length, 0);
    let address = this.#exports.reserve(size);
    if (address === 0) {
      return;
    }
    for (const part of parts) {
      this.#bytes(address, part.length).set(part);
      address += part.length;
    }
    const reply = this.#exports.call(size) >>> 0;
    const [data, length] = new Uint32Array(this.#exports.memory.buffer, reply, 2);
    return data ? this.#bytes(data, length) : undefined;
  }

  /** Valid until the memory grows. An address past 2 GiB arrives as a negative number. */
  #bytes(address: number, size?: number): Uint8Array {
    return new Uint8Array(this.#exports.memory.buffer, address >>> 0, size);
  }

  #text(address: number): string {
    const rest = this.#bytes(address);
    return new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)));
  }
}
