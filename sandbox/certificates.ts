import { generateKeyPairSync, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { md, pki } from "node-forge";
import type { CertificateFiles } from "./layout";

const DAY_MS = 86_400_000;
const ALT_NAME = { dns: 2, ip: 7 };

/** A certificate and its private key, as PEM text. */
export interface Certificate {
  cert: string;
  key: string;
}

export interface CertificateRequest {
  /** To kube-apiserver, the user's name. */
  commonName: string;
  /** To kube-apiserver, the user's groups. */
  groups?: readonly string[];
  /** Names and addresses. With them it is a server's certificate, without them a client's. */
  hosts?: readonly string[];
  /** When it expires, which may be in the past. @default in ten years */
  notAfter?: Date;
}

export function generateKeys(): { publicKey: string; privateKey: string } {
  return generateKeyPairSync("rsa", {
    modulusLength: 2048,
    publicKeyEncoding: { type: "spki", format: "pem" },
    privateKeyEncoding: { type: "pkcs1", format: "pem" },
  });
}

function sign(request: CertificateRequest, extensions: object[], issuer?: Certificate): Certificate {
  const { publicKey, privateKey } = generateKeys();
  const { commonName, groups = [], notAfter = new Date(Date.now() + 3650 * DAY_MS) } = request;
  const subject = [...groups.map((value) => ({ shortName: "O", value })), { shortName: "CN", value: commonName }];

  const certificate = pki.createCertificate();
  certificate.publicKey = pki.publicKeyFromPem(publicKey);
  certificate.serialNumber = `01${randomBytes(15).toString("hex")}`;
  certificate.validity.notBefore = new Date(Math.min(Date.now(), notAfter.getTime()) - DAY_MS);
  certificate.validity.notAfter = notAfter;
  certificate.setSubject(subject);
  certificate.setIssuer(issuer ? pki.certificateFromPem(issuer.cert).subject.attributes : subject);
  certificate.setExtensions(extensions);
  certificate.sign(pki.privateKeyFromPem(issuer?.key ?? privateKey), md.sha256.create());
  return { cert: pki.certificateToPem(certificate).replaceAll("\r", ""), key: privateKey };
}

/** A new, self-signed certificate authority. */
export function createAuthority(commonName: string): Certificate {
  return sign({ commonName }, [
    { name: "basicConstraints", cA: true, critical: true },
    { name: "keyUsage", keyCertSign: true, digitalSignature: true, critical: true },
    { name: "subjectKeyIdentifier" },
  ]);
}

/** A client's or server's certificate, signed by an authority such as a sandbox's `clientCa`. */
export function issueCertificate(authority: Certificate | CertificateFiles, request: CertificateRequest): Certificate {
  const issuer =
    "cert" in authority
      ? authority
      : { cert: readFileSync(authority.certFile, "utf8"), key: readFileSync(authority.keyFile, "utf8") };
  const altNames = (request.hosts ?? []).map((host) =>
    isIP(host) ? { type: ALT_NAME.ip, ip: host } : { type: ALT_NAME.dns, value: host },
  );
  const use =
    altNames.length > 0
      ? [
          { name: "extKeyUsage", serverAuth: true },
          { name: "subjectAltName", altNames },
        ]
      : [{ name: "extKeyUsage", clientAuth: true }];
  // Strict verification, as Python clients have it, wants the issuer's key named.
  const keyIdentifier = pki.certificateFromPem(issuer.cert).generateSubjectKeyIdentifier().getBytes();
  return sign(
    request,
    [
      { name: "keyUsage", digitalSignature: true, keyEncipherment: true, critical: true },
      { name: "authorityKeyIdentifier", keyIdentifier },
      ...use,
    ],
    issuer,
  );
}
