import { once } from "node:events";
import type { AddressInfo, Server, Socket } from "node:net";

/** A server on a free loopback port, whose `stop` does not wait for its clients. */
export interface Listener {
  port: number;
  stop(): Promise<void>;
}

export async function listen(server: Server, host = "127.0.0.1"): Promise<Listener> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => {
    sockets.add(socket);
    socket.on("error", () => undefined).on("close", () => sockets.delete(socket));
  });
  await once(server.listen(0, host), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    async stop() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
