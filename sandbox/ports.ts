import { createServer, type AddressInfo, type Server, connect } from "node:net";

export const LOOPBACK = "127.0.0.1";

export interface Ports {
  api: number;
  etcd: number;
  etcdPeer: number;
  standIns: number;
}

function listen(port: number): Promise<Server> {
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy()).once("error", reject);
    server.listen(port, LOOPBACK, () => resolve(server));
  });
}

/** Free ports. The API server keeps its earlier one if it can, since Pulumi's state records that address. */
export async function choosePorts(earlierApiPort = 0): Promise<Ports> {
  const held: Server[] = [];
  const hold = async (wanted = 0): Promise<number> => {
    const server = await listen(wanted).catch(() => listen(0));
    held.push(server);
    return (server.address() as AddressInfo).port;
  };
  try {
    return { api: await hold(earlierApiPort), etcd: await hold(), etcdPeer: await hold(), standIns: await hold() };
  } finally {
    await Promise.all(held.map((server) => new Promise((closed) => server.close(closed))));
  }
}

export function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, LOOPBACK, () => {
      socket.destroy();
      resolve(true);
    }).once("error", () => resolve(false));
  });
}

export function loopbackUrl(port: number): string {
  return `https://${LOOPBACK}:${port}`;
}
