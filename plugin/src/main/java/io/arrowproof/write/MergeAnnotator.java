package io.arrowproof.write;

import io.arrowproof.sql.compat.CaseClasses;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateStruct;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows.Instruction;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows.Keep;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows.Split;
import org.apache.spark.sql.catalyst.util.RowDeltaUtils;

/**
 * Appends the annotations of {@link WriterRowLayout} to the rows of a MERGE. Under quarantine, an
 * update whose result is invalid leaves its target row unchanged. That is decided here, before the
 * shuffle, because the old and the new row can belong to different partitions.
 */
final class MergeAnnotator {
  private final PlannedWrite plan;
  private final WriteRowValidator validator;
  private final StoreAssignments assignments;
  private final MergeRows merge;

  /** The range of the table's columns in each output, which may start with an operation column. */
  private final int dataStartIndex;

  private final int dataEndIndex;

  MergeAnnotator(PlannedWrite plan, WriteRowValidator validator, MergeRows merge) {
    this.plan = plan;
    this.validator = validator;
    this.assignments = new StoreAssignments(plan);
    this.merge = merge;
    this.dataStartIndex =
        merge.output().head().name().equals(RowDeltaUtils.OPERATION_COLUMN()) ? 1 : 0;
    this.dataEndIndex = dataStartIndex + plan.rowType().size();
  }

  /** Returns a plan with the output of the MERGE, {@code origin} and {@code widenedRow}. */
  LogicalPlan annotateMerge(Attribute origin, Attribute widenedRow) {
    List<Attribute> output = ScalaInterop.toList(merge.output());
    if (plan.isQuarantining()) {
      output
          .subList(dataStartIndex, dataEndIndex)
          .replaceAll(
              column -> column.withDataType(column.dataType().asNullable()).withNullability(true));
    }
    output.addAll(List.of(origin, widenedRow));
    List<Instruction> inserts = ScalaInterop.toList(merge.notMatchedInstructions());
    inserts.replaceAll(insert -> replaceOutput(insert, relaxOutput(insert, RowOrigin.INSERTED)));
    MergeRows annotatedMerge =
        new MergeRows(
            merge.isSourceRowPresent(),
            merge.isTargetRowPresent(),
            ScalaInterop.toSeq(
                annotateInstructions(
                    ScalaInterop.toList(merge.matchedInstructions()), plan.isQuarantining())),
            ScalaInterop.toSeq(inserts),
            // NOT MATCHED BY SOURCE has no source row to quarantine.
            ScalaInterop.toSeq(
                annotateInstructions(
                    ScalaInterop.toList(merge.notMatchedBySourceInstructions()), false)),
            merge.checkCardinality(),
            ScalaInterop.toSeq(output),
            merge.child());
    return new Filter(
        new Not(new EqualTo(origin, RowOrigin.DISCARDED.toLiteral())), annotatedMerge);
  }

  /** Annotates instructions that apply to target rows. */
  private List<Instruction> annotateInstructions(
      List<Instruction> instructions, boolean isQuarantining) {
    List<Instruction> annotatedInstructions = new ArrayList<>();
    for (int index = 0; index < instructions.size(); index++) {
      Instruction instruction = instructions.get(index);
      // Under copy-on-write, Spark appends an instruction that copies the target row.
      boolean isCopy = plan.target().isCopyOnWrite() && index == instructions.size() - 1;
      if (instruction.outputs().isEmpty()) {
        annotatedInstructions.add(instruction);
      } else if (isCopy || isDeltaDelete(instruction)) {
        annotatedInstructions.add(
            replaceOutput(instruction, extendOutput(instruction, RowOrigin.COPIED)));
      } else if (isQuarantining) {
        annotatedInstructions.add(
            createSkippedUpdate(instruction, instructions.get(instructions.size() - 1)));
        annotatedInstructions.add(
            replaceOutput(instruction, relaxOutput(instruction, RowOrigin.REPLACEMENT)));
      } else {
        annotatedInstructions.add(
            replaceOutput(instruction, extendOutput(instruction, RowOrigin.REPLACEMENT)));
      }
    }
    return annotatedInstructions;
  }

  /** Returns an instruction that precedes {@code update} and applies if its result is invalid. */
  private Instruction createSkippedUpdate(Instruction update, Instruction lastInstruction) {
    List<Expression> invalidRow = relaxOutput(update, RowOrigin.SKIPPED_UPDATE);
    Expression isInvalid =
        new Or(
            new IsNotNull(invalidRow.get(invalidRow.size() - 1)),
            new IsRowOmitted(
                CreateStruct.create(
                    ScalaInterop.toSeq(invalidRow.subList(dataStartIndex, dataEndIndex))),
                validator));
    // Merge-on-read retains the target row by emitting nothing for it, but a Split has two outputs.
    List<Expression> targetRow =
        plan.target().isCopyOnWrite()
            ? extendOutput(lastInstruction, RowOrigin.COPIED)
            : relaxOutput(update, RowOrigin.DISCARDED);
    return new Split(
        new If(update.condition(), isInvalid, Literal.FalseLiteral()),
        ScalaInterop.toSeq(targetRow),
        ScalaInterop.toSeq(invalidRow));
  }

  private boolean isDeltaDelete(Instruction instruction) {
    return dataStartIndex == 1
        && getOutput(instruction).get(0) instanceof Literal operation
        && operation.value().equals(RowDeltaUtils.DELETE_OPERATION());
  }

  private List<Expression> extendOutput(Instruction instruction, RowOrigin origin) {
    List<Expression> output = getOutput(instruction);
    output.addAll(List.of(origin.toLiteral(), assignments.getNullWidenedRow()));
    return output;
  }

  private List<Expression> relaxOutput(Instruction instruction, RowOrigin origin) {
    List<Expression> output = getOutput(instruction);
    List<Expression> values = output.subList(dataStartIndex, dataEndIndex);
    StoreAssignments.RelaxedRow row = assignments.relaxAssignments(values);
    Collections.copy(values, row.values());
    output.addAll(List.of(origin.toLiteral(), row.widenedRow()));
    return output;
  }

  /** The first output of a Split deletes the target row, and the second inserts the new one. */
  private List<Expression> getOutput(Instruction instruction) {
    return truncateOutput(
        ScalaInterop.toList(
            instruction instanceof Split split
                ? split.otherOutput()
                : ((Keep) instruction).output()));
  }

  /** With row lineage on Spark 3.5, an instruction can have surplus values that Spark ignores. */
  private List<Expression> truncateOutput(List<Expression> output) {
    return new ArrayList<>(output.subList(0, merge.output().size()));
  }

  private Instruction replaceOutput(Instruction instruction, List<Expression> output) {
    if (instruction instanceof Split split) {
      List<Expression> delete = truncateOutput(ScalaInterop.toList(split.output()));
      delete.addAll(List.of(RowOrigin.COPIED.toLiteral(), assignments.getNullWidenedRow()));
      return new Split(split.condition(), ScalaInterop.toSeq(delete), ScalaInterop.toSeq(output));
    }
    Keep keep = (Keep) instruction;
    return CaseClasses.replaceArgument(keep, keep.productArity() - 1, ScalaInterop.toSeq(output));
  }
}
