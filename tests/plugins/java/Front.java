import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.jena.query.*;
import org.apache.jena.riot.Lang;
import org.apache.jena.riot.RDFDataMgr;
import org.apache.jena.system.Txn;
import org.apache.jena.tdb2.TDB2;
import org.apache.jena.tdb2.TDB2Factory;
import org.apache.jena.update.UpdateAction;
import org.eclipse.rdf4j.query.MalformedQueryException;
import org.eclipse.rdf4j.query.parser.sparql.SPARQLParser;

/**
 * Jena's engine at Fuseki's addresses, and RDF4J's parser, on loopback.
 *
 * <p>Arguments: the port, the seconds that a query may take, and the seconds until it exits. The
 * datasets are /memory, /tdb, and /union, whose default graph is the union of its named graphs.
 * It sends none of Fuseki's headers, so a client must know the engine by what it does.
 */
public class Front {
  record Answer(int status, String type, byte[] body) {
    static Answer text(int status, String text) {
      return new Answer(status, "text/plain", text.getBytes(StandardCharsets.UTF_8));
    }
  }

  static final Map<String, Dataset> datasets = new HashMap<>();
  static long querySeconds;

  public static void main(String[] arguments) throws Exception {
    querySeconds = Long.parseLong(arguments[1]);
    ARQ.init();
    ARQ.getContext().set(ARQ.httpServiceAllowed, false);
    datasets.put("memory", DatasetFactory.createTxnMem());
    datasets.put("tdb", TDB2Factory.connectDataset("tdb"));
    datasets.put("union", TDB2Factory.createDataset());
    datasets.get("union").getContext().set(TDB2.symUnionDefaultGraph, true);

    System.setProperty("sun.net.httpserver.nodelay", "true");
    int port = Integer.parseInt(arguments[0]);
    var address = new InetSocketAddress(InetAddress.getByName("127.0.0.1"), port);
    HttpServer server = HttpServer.create(address, 0);
    server.createContext("/", Front::handle);
    server.setExecutor(Executors.newFixedThreadPool(2));
    server.start();
    TimeUnit.SECONDS.sleep(Long.parseLong(arguments[2]));
    System.exit(1);
  }

  static void handle(HttpExchange exchange) throws IOException {
    Answer answer;
    try {
      answer = route(exchange);
    } catch (QueryParseException error) {
      answer = Answer.text(400, "Parse error: " + error.getMessage());
    } catch (MalformedQueryException error) {
      answer = Answer.text(400, error.getMessage());
    } catch (QueryCancelledException error) {
      answer = Answer.text(503, "Query timed out");
    } catch (RuntimeException | Error error) {
      answer = Answer.text(500, error.toString());
    }
    exchange.getResponseHeaders().set("Content-Type", answer.type);
    exchange.sendResponseHeaders(answer.status, answer.body.length);
    exchange.getResponseBody().write(answer.body);
    exchange.close();
  }

  static Answer route(HttpExchange exchange) throws IOException {
    String[] path = exchange.getRequestURI().getPath().split("/");
    byte[] body = exchange.getRequestBody().readAllBytes();
    Dataset dataset = datasets.get(path[1]);
    String service = path.length > 2 ? path[2] : "";
    if (service.equals("data")) {
      var quads = new ByteArrayInputStream(body);
      Txn.executeWrite(dataset, () -> RDFDataMgr.read(dataset, quads, Lang.NQUADS));
      return Answer.text(200, "Loaded");
    }
    String form = exchange.getRequestURI().getRawQuery();
    Map<String, String> fields = fields(form + "&" + new String(body, StandardCharsets.UTF_8));
    String query = fields.get("query");
    String update = fields.get("update");
    if (path[1].equals("rdf4j-parser")) {
      SPARQLParser parser = new SPARQLParser();
      var tree = query != null ? parser.parseQuery(query, null) : parser.parseUpdate(update, null);
      return Answer.text(200, tree.toString());
    }
    if (dataset == null) {
      return Answer.text(404, "Not Found");
    }
    if (query != null && service.matches("|query|sparql")) {
      return Txn.calculateRead(dataset, () -> answer(dataset, query));
    }
    if (update != null && service.matches("|update")) {
      Txn.executeWrite(dataset, () -> UpdateAction.parseExecute(update, dataset));
      return Answer.text(200, "Update succeeded");
    }
    return Answer.text(400, "SPARQL Query: No 'query=' parameter");
  }

  static Answer answer(Dataset dataset, String text) {
    Query query = QueryFactory.create(text, Syntax.syntaxARQ);
    var out = new ByteArrayOutputStream();
    var builder = QueryExecution.dataset(dataset).query(query);
    try (QueryExecution execution = builder.timeout(querySeconds, TimeUnit.SECONDS).build()) {
      if (query.isAskType()) {
        ResultSetFormatter.outputAsJSON(out, execution.execAsk());
      } else {
        ResultSetFormatter.outputAsJSON(out, execution.execSelect());
      }
    }
    return new Answer(200, "application/sparql-results+json", out.toByteArray());
  }

  static Map<String, String> fields(String form) {
    Map<String, String> fields = new HashMap<>();
    for (String pair : form.split("&")) {
      String[] parts = pair.split("=", 2);
      if (parts.length == 2) {
        fields.put(parts[0], URLDecoder.decode(parts[1], StandardCharsets.UTF_8));
      }
    }
    return fields;
  }
}
