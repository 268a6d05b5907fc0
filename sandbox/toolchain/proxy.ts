const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** The proxy that the conventional variables name for `url`. Loopback is always reached directly. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): string | undefined {
  const setting = (name: string): string | undefined => [env[name], env[name.toUpperCase()]].find(Boolean);
  const proxy = setting(url.protocol === "https:" ? "https_proxy" : "http_proxy");
  const exceptions = (setting("no_proxy") ?? "").split(/[\s,]+/).filter(Boolean);
  if (!proxy || LOOPBACK.test(url.hostname) || exceptions.some((entry) => covers(entry, url))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function covers(exception: string, url: URL): boolean {
  const domain = exception.toLowerCase().replace(/^\*?\./, "");
  return domain === "*" || [url.hostname, url.host].some((host) => host === domain || host.endsWith(`.${domain}`));
}
