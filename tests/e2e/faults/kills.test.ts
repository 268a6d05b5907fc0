import { liveThrough } from "./kills";
import { proxyStarter } from "./world";

const startProxy = proxyStarter();

test("a stack converges after Pulumi and its plugins are killed in up, update and destroy", async () => {
  await liveThrough(await startProxy(), {
    up: { at: ({ path }) => path.endsWith("/projectrequests"), sent: true, checkpoints: true },
    update: {
      at: ({ method, path }) => method === "PATCH" && path.endsWith("-existing"),
      sent: true,
      checkpoints: false,
    },
    destroy: { at: ({ path }) => path.endsWith("-adopted"), sent: true, checkpoints: true },
  });
}, 900_000);
