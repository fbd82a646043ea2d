package io.arrowproof.iceberg.audit;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An in-memory server on the loopback interface for the S3 object requests that Iceberg sends. */
final class S3Server implements AutoCloseable {
  private static final Pattern RANGE_PATTERN = Pattern.compile("bytes=(\\d+)-(\\d*)");

  private final Map<String, byte[]> objectsByPath = new ConcurrentHashMap<>();
  private final Set<String> deniedPaths = ConcurrentHashMap.newKeySet();
  private final HttpServer server;

  S3Server() throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", this::handleRequest);
    server.start();
  }

  /** With a static endpoint, region and credentials, the AWS SDK contacts no other host. */
  Map<String, String> getFileIoProperties() {
    return Map.of(
        "io-impl", "org.apache.iceberg.aws.s3.S3FileIO",
        "s3.endpoint", "http://127.0.0.1:" + server.getAddress().getPort(),
        "s3.path-style-access", "true",
        "s3.access-key-id", "test",
        "s3.secret-access-key", "test",
        "client.region", "us-east-1",
        "http-client.proxy-use-system-property-values", "false",
        "http-client.proxy-use-environment-variable-values", "false");
  }

  void denyAccess(String location) {
    deniedPaths.add(location.substring("s3:/".length()));
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void handleRequest(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      String method = exchange.getRequestMethod();
      byte[] object = objectsByPath.get(path);
      if (deniedPaths.contains(path)) {
        exchange.sendResponseHeaders(403, -1);
      } else if (method.equals("PUT")) {
        objectsByPath.put(path, readPayload(exchange));
        exchange.sendResponseHeaders(200, -1);
      } else if (method.equals("DELETE")) {
        objectsByPath.remove(path);
        exchange.sendResponseHeaders(204, -1);
      } else if (object == null) {
        exchange.sendResponseHeaders(404, -1);
      } else if (method.equals("HEAD")) {
        exchange.getResponseHeaders().set("Content-Length", String.valueOf(object.length));
        exchange.sendResponseHeaders(200, -1);
      } else {
        sendRange(exchange, object);
      }
    }
  }

  private static void sendRange(HttpExchange exchange, byte[] object) throws IOException {
    Matcher range = RANGE_PATTERN.matcher(exchange.getRequestHeaders().getFirst("Range"));
    if (!range.matches()) {
      exchange.sendResponseHeaders(416, -1);
      return;
    }
    int startOffset = Integer.parseInt(range.group(1));
    int endOffset = range.group(2).isEmpty() ? object.length : Integer.parseInt(range.group(2)) + 1;
    exchange.sendResponseHeaders(206, endOffset - startOffset);
    exchange.getResponseBody().write(object, startOffset, endOffset - startOffset);
  }

  /**
   * In the aws-chunked encoding, each chunk follows a line that starts with its hexadecimal size.
   */
  private static byte[] readPayload(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readAllBytes();
    if (!exchange.getRequestHeaders().containsKey("x-amz-decoded-content-length")) {
      return body;
    }
    String text = new String(body, StandardCharsets.ISO_8859_1);
    ByteArrayOutputStream payload = new ByteArrayOutputStream();
    for (int offset = 0; ; ) {
      int lineEnd = text.indexOf("\r\n", offset);
      int chunkSize = Integer.parseInt(text.substring(offset, lineEnd).split(";", 2)[0], 16);
      if (chunkSize == 0) {
        return payload.toByteArray();
      }
      payload.write(body, lineEnd + 2, chunkSize);
      offset = lineEnd + 2 + chunkSize + 2;
    }
  }
}
