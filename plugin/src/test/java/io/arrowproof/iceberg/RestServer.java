package io.arrowproof.iceberg;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.shaded.com.fasterxml.jackson.databind.ObjectMapper;

/** A loopback REST catalog server that uses Iceberg's handlers and a JDBC catalog. */
public final class RestServer {
  /** A failure to inject into a table's next commit. */
  public enum CommitFailure {
    /** Commits, responds with 500 and fails the next load, so the commit state is unknown. */
    DROP_RESPONSE,
    /** Responds with 500 without committing. */
    DROP_REQUEST
  }

  private static final Map<String, CommitFailure> COMMIT_FAILURES = new ConcurrentHashMap<>();
  private static final ObjectMapper JSON =
      DynMethods.builder("mapper")
          .hiddenImpl("org.apache.iceberg.rest.RESTObjectMapper")
          .buildStatic()
          .invoke();

  private final JdbcCatalog catalog;
  private final Set<TableIdentifier> unloadableTables = new HashSet<>();

  private RestServer(JdbcCatalog catalog) {
    this.catalog = catalog;
  }

  public static void failNextCommit(String table, CommitFailure failure) {
    COMMIT_FAILURES.put(table.substring(table.lastIndexOf('.') + 1), failure);
  }

  /** Starts a server that runs until the JVM exits, and returns its URI. */
  static String startServer(JdbcCatalog catalog) throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
    server.setExecutor(Executors.newSingleThreadExecutor());
    server.createContext("/v1/", new RestServer(catalog)::handleRequest);
    server.start();
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void handleRequest(HttpExchange exchange) throws IOException {
    int statusCode = 200;
    Object body;
    try {
      body = routeRequest(exchange, exchange.getRequestURI().getPath().substring(4).split("/"));
    } catch (RuntimeException e) {
      boolean isConflict =
          e instanceof CommitFailedException || e instanceof AlreadyExistsException;
      statusCode = e instanceof NoSuchTableException ? 404 : isConflict ? 409 : 500;
      body =
          ErrorResponse.builder()
              .responseCode(statusCode)
              .withType(e.getClass().getSimpleName())
              .withMessage(String.valueOf(e.getMessage()))
              .build();
    }
    try (exchange) {
      if (body == null) {
        exchange.sendResponseHeaders(204, -1);
      } else {
        byte[] bytes = JSON.writeValueAsBytes(body);
        exchange.sendResponseHeaders(statusCode, bytes.length);
        exchange.getResponseBody().write(bytes);
      }
    }
  }

  /** The path is config, or namespaces/NAME[/tables[/NAME[/metrics]]]. */
  private Object routeRequest(HttpExchange exchange, String[] path) throws IOException {
    if (path.length == 1) {
      return ConfigResponse.builder().build();
    }
    Namespace namespace = Namespace.of(path[1]);
    if (path.length == 2) {
      return CatalogHandlers.loadNamespace(catalog, namespace);
    }
    if (path.length == 3) {
      var createRequest = JSON.readValue(exchange.getRequestBody(), CreateTableRequest.class);
      return createRequest.stageCreate()
          ? CatalogHandlers.stageTableCreate(catalog, namespace, createRequest)
          : CatalogHandlers.createTable(catalog, namespace, createRequest);
    }
    TableIdentifier table = TableIdentifier.of(namespace, path[3]);
    if (path.length > 4) {
      return null;
    }
    if (exchange.getRequestMethod().equals("GET")) {
      if (unloadableTables.remove(table)) {
        throw new NoSuchTableException("The catalog is recovering");
      }
      return CatalogHandlers.loadTable(catalog, table, SnapshotMode.ALL);
    }
    if (exchange.getRequestMethod().equals("DELETE")) {
      CatalogHandlers.dropTable(catalog, table);
      return null;
    }
    return commitTable(table, JSON.readValue(exchange.getRequestBody(), UpdateTableRequest.class));
  }

  private Object commitTable(TableIdentifier table, UpdateTableRequest updateRequest) {
    CommitFailure failure = COMMIT_FAILURES.remove(table.name());
    Object response =
        failure == CommitFailure.DROP_REQUEST
            ? null
            : CatalogHandlers.updateTable(catalog, table, updateRequest);
    if (failure == CommitFailure.DROP_RESPONSE) {
      unloadableTables.add(table);
    }
    if (failure != null) {
      throw new IllegalStateException("The connection to the catalog's store was lost");
    }
    return response;
  }
}
