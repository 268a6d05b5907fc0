import { once } from "node:events";
import { type IncomingMessage, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export const FORGE_TOKEN = "forge-token";

const BOT = { id: 7, login: "github-actions[bot]" };
const COLLECTION = /^\/(repos\/acme\/platform\/issues\/12\/comments|projects\/3\/merge_requests\/12\/notes)$/;
const ITEM =
  /^(?:PATCH \/repos\/acme\/platform\/issues\/comments|PUT \/projects\/3\/merge_requests\/12\/notes)\/(\d+)$/;

/** The comments of one pull request, behind GitHub's and GitLab's routes on loopback. */
export class Forge {
  private readonly all: { id: number; body: string; user: object; author: object }[] = [];
  private readonly server = createServer(async (request, response) => {
    const [status, body] = await this.answer(request);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });

  static async start(): Promise<Forge> {
    const forge = new Forge();
    await once(forge.server.listen(0, "127.0.0.1"), "listening");
    return forge;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** What the pipeline has posted. */
  get comments(): string[] {
    return this.all.filter(({ user }) => user === BOT).map(({ body }) => body);
  }

  add(body: string, user = { id: 1, login: "dev-a" }): object {
    const comment = { id: this.all.length + 1, body, user, author: user };
    this.all.push(comment);
    return comment;
  }

  stop(): void {
    this.server.close();
  }

  private async answer(request: IncomingMessage): Promise<[number, unknown]> {
    if (request.headers.authorization !== `Bearer ${FORGE_TOKEN}`) return [401, {}];
    const { pathname, searchParams } = new URL(request.url!, this.url);
    if (pathname === "/user") return [200, BOT];
    if (COLLECTION.test(pathname) && request.method === "GET") {
      const size = Number(searchParams.get("per_page"));
      return [200, this.all.slice((Number(searchParams.get("page")) - 1) * size).slice(0, size)];
    }
    const { body } = JSON.parse(await text(request));
    if (COLLECTION.test(pathname) && request.method === "POST") return [201, this.add(body, BOT)];
    const comment = this.all[Number(ITEM.exec(`${request.method} ${pathname}`)?.[1]) - 1];
    return comment?.user === BOT ? [200, Object.assign(comment, { body })] : [404, {}];
  }
}
