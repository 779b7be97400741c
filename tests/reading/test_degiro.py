"""Made-up rows in the layouts of DEGIRO's two exports."""

import pytest
from exports import Export

NEW = [
    "Date,Time,Product,ISIN,Reference exchange,Venue,Quantity,Price,,Local value,,Value EUR,Exchange rate,AutoFX Fee,"
    "Transaction and/or third party fees EUR,Total EUR,Order ID",
    "Datum,Tijd,Product,ISIN,Beurs,Uitvoeringsplaats,Aantal,Koers,,Lokale waarde,,Waarde EUR,Wisselkoers,AutoFX Kosten,"
    "Transactiekosten en/of kosten van derden EUR,Totaal EUR,Order ID",
    "Date,Heure,Produit,Code ISIN,Place boursière sectionnée,Lieu d'exécution,Quantité,Cours,,Montant devise locale,,"
    "Montant EUR,Taux de change,Frais conversion AutoFX,Frais de courtage et/ou de parties,"
    "Montant négocié EUR,ID Ordre",
    "Data,Hora,Produto,ISIN,Bolsa de referência,Bolsa,Quantidade,Preços,,Valor local,,Valor EUR,Taxa de Câmbio,"
    "Taxa Autofx,Custos de transação e/ou taxas de terceiros,Total EUR,ID da Ordem",
    "Datum,Čas,Produkt,ISIN,Reference exchange,Venue,Počet,Cena,,Hodnota v domácí měně,,Hodnota EUR,Směnný kurz,"
    "AutoFX Fee,Transaction and/or third party fees EUR,Celkem EUR,ID objednávky",
]
OLD = [
    "Date,Time,Product,ISIN,Reference,Venue,Quantity,Price,,Local value,,Value,,Exchange rate,Transaction and/or third,"
    ",Total,,Order ID",
    "Datum,Uhrzeit,Produkt,ISIN,Referenzbörse,Ausführungsort,Anzahl,Kurs,,Wert in Lokalwährung,,Wert,,Wechselkurs,"
    "Transaktionsgebühren,,Gesamt,,Order-ID",
    "Fecha,Hora,Producto,ISIN,Bolsa de,Centro de ejecución,Número,Precio,,Valor local,,Valor,,Tipo de cambio,"
    "Costes de transacción,,Total,,ID Orden",
    "Data,Ora,Prodotto,ISIN,Borsa di,Borsa,Quantità,Quotazione,,Valore locale,,Valore,,Tasso di,Commissioni di,,"
    "Totale,,ID Ordine",
    "Data,Czas,Produkt,ISIN,Giełda referenc,Miejsce wykonania,Liczba,Kurs,,Wartość lokalna,,Wartość,,Kurs wymian,"
    "Opłata transakcyjna,,Razem,,Identyfikator zlecenia",
]
ACCOUNT = "Datum,Tijd,Valutadatum,Product,ISIN,Omschrijving,FX,Mutatie,,Saldo,,Order Id"


def check_three_trades(export, order="order"):
    assert export.clean().books() == ["NL01,EUR,6,63,3.2", "US01,USD,2,220,0"]
    assert sorted(export.table("unmatched", f"symbol,time,{order},foreign_fee")) == [
        "NL01,2026-03-02T08:05:00Z,a,",
        "US01,2026-03-04T14:40:00Z,c,2 EUR",
    ]


@pytest.mark.parametrize("header", NEW)
@pytest.mark.parametrize("order_is_shifted", [False, True])
def test_the_newer_layout(tmp_path, header, order_is_shifted):
    gap = "," * order_is_shifted
    rows = f"""
        04-03-2026,15:40,YOU,US01,NDQ,XNAS,2,"110,0000",USD,"-220,00",USD,"-200,00","1,1000","-0,50","-2,00","-202,50",{gap}c
        03-03-2026,09:05,EN,NL01,EAM,XAMS,-4,"12,0000",EUR,"48,00",EUR,"48,00",,"0,00","-2,00","46,00",{gap}b
        02-03-2026,09:05,EN,NL01,EAM,XAMS,10,"10,5000",EUR,"-105,00",EUR,"-105,00","0,0000","0,00","-2,00","-107,00",{gap}a
    """
    check_three_trades(Export(tmp_path, header + gap, rows), "column_18" if order_is_shifted else "order")


@pytest.mark.parametrize("header", OLD)
def test_the_older_layout(tmp_path, header):
    rows = """
        04-03-2026,15:40,YOU,US01,NDQ,XNAS,2,110.0000,USD,-220.00,USD,-200.00,EUR,1.1000,-2.00,EUR,-202.00,EUR,c
        03-03-2026,09:05,EN,NL01,EAM,XAMS,-4,12.0000,EUR,48.00,EUR,48.00,EUR,,-2.00,EUR,46.00,EUR,b
        02-03-2026,09:05,EN,NL01,EAM,XAMS,10,10.5000,EUR,-105.00,EUR,-105.00,EUR,,-2.00,EUR,-107.00,EUR,a
    """
    check_three_trades(Export(tmp_path, header, rows))


def test_a_split_and_a_new_isin_realise_nothing_and_an_option_has_its_size(tmp_path):
    rows = """
        06-03-2026,00:00,GIFT,NL04,EAM,,1,5.00,EUR,-5.00,EUR,-5.00,EUR,,,,-5.00,EUR,
        05-03-2026,10:00,EN C 12.00 20MAR26,NL03,EOE,XEUE,2,0.50,EUR,-100.00,EUR,-100.00,EUR,,,,-100.00,EUR,b
        05-03-2026,00:00,EN NV,NL02,EAM,,4,30.00,EUR,-120.00,EUR,-120.00,EUR,,,,-120.00,EUR,
        05-03-2026,00:00,EN,NL02,EAM,,-4,30.00,EUR,120.00,EUR,120.00,EUR,,,,120.00,EUR,
        04-03-2026,00:00,EN,NL02,EAM,,4,30.00,EUR,-120.00,EUR,-120.00,EUR,,,,-120.00,EUR,
        04-03-2026,00:00,EN,NL01,EAM,,-40,3.00,EUR,120.00,EUR,120.00,EUR,,,,120.00,EUR,
        03-03-2026,00:00,EN,NL01,EAM,,40,3.00,EUR,-120.00,EUR,-120.00,EUR,,,,-120.00,EUR,
        03-03-2026,00:00,EN,NL01,EAM,,-10,12.00,EUR,120.00,EUR,120.00,EUR,,,,120.00,EUR,
        02-03-2026,09:05,EN,NL01,EAM,XAMS,10,10.00,EUR,-100.00,EUR,-100.00,EUR,,,,-100.00,EUR,a
    """
    export = Export(tmp_path, OLD[0], rows)
    assert export.books() == ["NL01,EUR,0,0,0", "NL02,EUR,4,100,0", "NL03,EUR,2,100,0", "NL04,EUR,1,5,0"]
    assert export.rejects == []
    assert ["has no order" in warning for warning in export.warnings] == [True]


def test_the_account_statement(tmp_path):
    rows = """
        09-03-2026,08:00,09-03-2026,KID,NL03,SPIN-OFF: Koop 3 @ 1 EUR,,EUR,-3.00,EUR,1.00,
        08-03-2026,04:20,08-03-2026,EN NV,NL02,PRODUCTWIJZIGING : Koop 200 @ 6 EUR,,EUR,0,EUR,1.00,
        08-03-2026,02:30,08-03-2026,EN,NL02,PRODUCTWIJZIGING : Verkoop 200 @ 6 EUR,,EUR,0,EUR,1.00,
        07-03-2026,08:00,07-03-2026,EN,NL02,STOCK SPLIT: Koop 200 @ 6 EUR,,EUR,-1200.00,EUR,1.00,
        07-03-2026,08:00,07-03-2026,EN,NL02,STOCK SPLIT: Verkoop 100 @ 12 EUR,,EUR,1200.00,EUR,1.00,
        06-03-2026,08:00,06-03-2026,EN,NL02,STOCK SPLIT: Koop 100 @ 12 EUR,,EUR,-1200.00,EUR,1.00,
        06-03-2026,08:00,06-03-2026,EN,NL01,"STOCK SPLIT: Verkoop 1.000 @ 1,2 EUR",,EUR,1200.00,EUR,1.00,
        05-03-2026,07:00,05-03-2026,EN,NL01,Dividend,,EUR,4.00,EUR,1.00,
        04-03-2026,09:30,04-03-2026,EN,NL01,DEGIRO Transactiekosten en/of kosten van derden,,EUR,-2.00,EUR,1.00,b-
        ,,,,,,,,,,,b
        04-03-2026,09:30,04-03-2026,EN,NL01,"Verkauf 200 zu je 1,5 EUR (NL01)",,EUR,300.00,EUR,1.00,b-b
        02-03-2026,09:05,02-03-2026,EN,NL01,"Achat 1 200 EN@1,25 EUR (NL01)",,EUR,-1500.00,EUR,1.00,a
        01-03-2026,09:00,01-03-2026,,,iDEAL Deposit,,EUR,2000.00,EUR,1.00,
    """
    export = Export(tmp_path, ACCOUNT, rows)
    assert export.books() == ["NL01,EUR,0,0,48", "NL02,EUR,200,1250,0"]
    assert export.warnings == []
    assert ["SPIN-OFF" in reject for reject in export.rejects] == [True]
