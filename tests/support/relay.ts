import { connect, createServer } from "node:net";
import { listen } from "./listener";

/** Passes bytes on to a server on loopback, TLS and all, and counts the connections. */
export interface Relay {
  server: string;
  connections: number;
  stop(): Promise<void>;
}

export async function startRelay(upstream: string): Promise<Relay> {
  const { hostname, port } = new URL(upstream);
  const listener = await listen(
    createServer({ noDelay: true }, (client) => {
      relay.connections++;
      const server = connect({ host: hostname, port: Number(port), noDelay: true });
      server.on("error", () => client.destroy());
      client.on("close", () => server.destroy());
      client.pipe(server).pipe(client);
    }),
  );
  const relay = { server: `https://127.0.0.1:${listener.port}`, connections: 0, stop: listener.stop };
  return relay;
}
