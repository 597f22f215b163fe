import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.antlr.v4.Tool;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserInterpreter;
import org.antlr.v4.tool.Grammar;

/** For each ANTLR grammar named, prints ANTLR's verdicts on the inputs in FILE.inputs. */
public class AntlrVerdicts {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            Tool tool = new Tool();
            Grammar grammar = tool.loadGrammar(path);
            if (tool.getNumErrors() > 0) throw new Exception("cannot load " + path);
            for (String line : Files.readAllLines(Path.of(path + ".inputs"))) {
                int[] codes = Arrays.stream(line.split(" ")).filter(it -> !it.isEmpty()).mapToInt(Integer::parseInt).toArray();
                var lexer = grammar.createLexerInterpreter(CharStreams.fromString(new String(codes, 0, codes.length)));
                ParserInterpreter parser = grammar.createParserInterpreter(new CommonTokenStream(lexer));
                parser.removeErrorListeners();
                parser.parse(grammar.getRule("start").index);
                System.out.print(parser.getNumberOfSyntaxErrors() == 0 ? 1 : 0);
            }
            System.out.println();
        }
    }
}
